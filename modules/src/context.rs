//! One run of one module: what it was asked, and its line back to whoever asked.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use pycompat::codec;
use serde::{Deserialize, Serialize};

use crate::module::{Object, Result, Stop};
use crate::process::Rolls;
use crate::support::BUFFER;

/// A request to run a module. It crosses the wire, and is handed to a job's supervisor.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Invocation {
    /// The module's short name, such as `copy`.
    pub module: String,
    pub arguments: Object,
    /// The task's `environment`, for every process that the module starts.
    pub environment: BTreeMap<String, String>,
    pub check_mode: bool,
    pub diff: bool,
    pub no_log: bool,
    /// How the host logs this run, if it is to.
    pub syslog: Option<Syslog>,
    pub verbosity: u8,
    /// The shell for `shell` tasks, if it is not `/bin/sh`.
    pub shell: Option<String>,
    /// The setting `remote_tmp`, unexpanded, if the user has given it.
    pub remote_tmp: Option<String>,
    /// The host's Python, if the user has named one.
    pub interpreter: Option<String>,
    /// The release of ansible-core whose messages to give, such as `2.19.15`.
    pub ansible_version: String,
    /// Whether it runs as a background job.
    pub in_job: bool,
    /// The controller's files that this run may read, and no others.
    pub attachments: Vec<Attachment>,
    /// Set for the bridge's work, which takes the place of a native module.
    pub python: Option<crate::python::Request>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Syslog {
    /// The module as Ansible would call it, such as `ansible.legacy.copy`.
    pub name: String,
    /// Such as `LOG_USER`.
    pub facility: String,
}

/// A file on the controller, described so that a host that has it already need not ask for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    pub size: u64,
    pub sha1: String,
    /// The content of a small file, sent along to save a round trip.
    pub inline: Option<serde_bytes::ByteBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Whoever runs the module: the agent on behalf of the controller, or a job's supervisor.
pub(crate) trait Caller: Sync {
    /// Streams an attachment that was not sent inline.
    fn pull(&self, attachment: usize) -> io::Result<Box<dyn Read + '_>>;
    /// Sends the next piece of the file that the controller is fetching.
    fn push(&self, chunk: &[u8]) -> io::Result<()>;
    /// Passes on a command's output as it comes.
    fn output(&self, stream: Stream, chunk: &[u8]);
}

struct Nobody;

impl Caller for Nobody {
    fn pull(&self, _: usize) -> io::Result<Box<dyn Read + '_>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn push(&self, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn output(&self, _: Stream, _: &[u8]) {}
}

pub struct Context<'a> {
    pub(crate) invocation: &'a Invocation,
    pub(crate) caller: &'a dyn Caller,
    pub(crate) rolls: Rolls,
    cancelled: &'a AtomicBool,
    saw_cancellation: Cell<bool>,
    warnings: RefCell<Vec<String>>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        invocation: &'a Invocation,
        caller: &'a dyn Caller,
        cancelled: &'a AtomicBool,
    ) -> Self {
        let (rolls, saw_cancellation, warnings) = Default::default();
        Self { invocation, caller, rolls, cancelled, saw_cancellation, warnings }
    }

    /// Has the module's commands listed while they run.
    pub(crate) fn listing_on(self, rolls: Rolls) -> Self {
        Self { rolls, ..self }
    }

    /// For a run in the caller's own process, which moves no files and cannot be cancelled.
    pub fn detached(invocation: &'a Invocation) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self::new(invocation, &Nobody, &NEVER)
    }

    pub(crate) fn check_mode(&self) -> bool {
        self.invocation.check_mode
    }

    /// Whether the run follows ansible-core 2.18 where releases differ.
    pub(crate) fn is_2_18(&self) -> bool {
        self.invocation.ansible_version.starts_with("2.18")
    }

    pub(crate) fn wants_diff(&self) -> bool {
        self.invocation.diff
    }

    /// A variable of the task's `environment`, or else of the agent's own.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.invocation.environment.get(name).cloned().or_else(|| codec::variable(name))
    }

    /// What the task's processes get on top of the agent's own environment.
    pub(crate) fn environment(&self) -> impl Iterator<Item = (OsString, OsString)> {
        let of_task = self.invocation.environment.iter();
        of_task.map(|(name, value)| (codec::to_os(name), codec::to_os(value)))
    }

    pub(crate) fn warn(&self, warning: impl Into<String>) {
        self.warnings.borrow_mut().push(warning.into());
    }

    pub(crate) fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.saw_cancellation.set(self.cancelled.load(Ordering::Relaxed));
        self.saw_cancellation.get()
    }

    /// Whether the module was cut short. If not, its result is good even if it came too late.
    pub(crate) fn was_stopped(&self) -> bool {
        self.saw_cancellation.get()
    }

    /// Sleeps, and fails soon after the task is cancelled.
    pub(crate) fn sleep(&self, duration: Duration) -> Result<()> {
        const SLICE: Duration = Duration::from_millis(50);
        let started = Instant::now();
        while !self.is_cancelled() {
            match duration.checked_sub(started.elapsed()) {
                Some(left) => std::thread::sleep(left.min(SLICE)),
                None => return Ok(()),
            }
        }
        Err(Stop::failed("the task was cancelled"))
    }

    pub(crate) fn open_attachment(&self, index: usize) -> io::Result<Box<dyn Read + 'a>> {
        match self.invocation.attachments.get(index) {
            Some(Attachment { inline: Some(content), .. }) => Ok(Box::new(content.as_slice())),
            Some(_) => self.caller.pull(index),
            None => Err(io::Error::other("the task brought no such file")),
        }
    }

    /// Sends the file that the controller is fetching.
    pub(crate) fn send(&self, mut content: impl Read) -> io::Result<()> {
        let mut chunk = vec![0; BUFFER];
        while let length @ 1.. = content.read(&mut chunk)? {
            self.caller.push(&chunk[..length])?;
        }
        Ok(())
    }
}
