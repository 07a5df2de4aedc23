//! One run of one module: what it was asked, and its line back to whoever asked.

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use machine::BUFFER;
use pycompat::codec;
use wire::catalog;
use wire::invocation::{Attachment, Behaviours, Invocation};
use wire::module::{Result, Stop};
use wire::output::Stream;

use crate::roll::Rolls;

/// Whoever runs the module: the agent on behalf of the controller, or a job's supervisor,
/// which moves no files.
pub trait Caller: Sync {
    /// Streams an attachment that was not sent inline.
    fn pull(&self, _attachment: usize) -> io::Result<Box<dyn Read + '_>> {
        Err(io::Error::other("a job cannot read files from the controller"))
    }

    /// Sends the next piece of the file that the controller is fetching.
    fn push(&self, _chunk: &[u8]) -> io::Result<()> {
        Err(io::Error::other("a job cannot send files to the controller"))
    }

    /// Passes on a command's output as it comes.
    fn output(&self, stream: Stream, chunk: &[u8]);
}

struct Nobody;

impl Caller for Nobody {
    fn output(&self, _: Stream, _: &[u8]) {}
}

pub struct Context<'a> {
    pub invocation: &'a Invocation,
    pub caller: &'a dyn Caller,
    pub rolls: Rolls,
    /// What an early run has kept from the host's log.
    pub log_line: Cell<Option<String>>,
    cancelled: &'a AtomicBool,
    saw_cancellation: Cell<bool>,
    warnings: RefCell<Vec<String>>,
    /// Whether the module has come to a point where a real run does more than look.
    would_act: Cell<bool>,
}

impl<'a> Context<'a> {
    pub fn new(
        invocation: &'a Invocation,
        caller: &'a dyn Caller,
        cancelled: &'a AtomicBool,
    ) -> Self {
        let (rolls, saw_cancellation, warnings, would_act, log_line) = Default::default();
        Self {
            invocation,
            caller,
            rolls,
            cancelled,
            saw_cancellation,
            warnings,
            would_act,
            log_line,
        }
    }

    /// Has the module's commands listed while they run.
    pub fn listing_on(self, rolls: Rolls) -> Self {
        Self { rolls, ..self }
    }

    /// For a run that moves no files and cannot be cancelled.
    pub fn detached(invocation: &'a Invocation) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self::new(invocation, &Nobody, &NEVER)
    }

    /// Whether secrets are taken out of a result here. A job's stays on the host, where the
    /// controller cannot mask it.
    pub fn masks_results(&self) -> bool {
        !self.behaviours().masks_secrets || self.invocation.in_job
    }

    /// Ask this last, where a real run would write: a module that has asked cannot answer early.
    pub fn check_mode(&self) -> bool {
        self.would_act.set(self.would_act.get() || !self.invocation.check_mode);
        self.invocation.check_mode || self.invocation.is_early
    }

    /// Comes before what even check mode does but may not be done early, such as a download.
    pub fn require_turn(&self) -> Result<()> {
        self.would_act.set(true);
        if self.invocation.is_early { Err(Stop::declined("its turn has not come")) } else { Ok(()) }
    }

    /// Whether the module has only looked, and a real run would have done no more.
    pub fn is_quiet(&self) -> bool {
        catalog::can_be_early(self.invocation) && !self.would_act.get()
    }

    pub fn behaviours(&self) -> Behaviours {
        self.invocation.behaviours
    }

    pub fn wants_diff(&self) -> bool {
        self.invocation.diff
    }

    /// A variable of the task's `environment`, or else of the agent's own.
    pub fn variable(&self, name: &str) -> Option<String> {
        self.invocation.environment.get(name).cloned().or_else(|| codec::variable(name))
    }

    /// What the task's processes get on top of the agent's own environment.
    pub fn environment(&self) -> impl Iterator<Item = (OsString, OsString)> {
        let of_task = self.invocation.environment.iter();
        of_task.map(|(name, value)| (codec::to_os(name), codec::to_os(value)))
    }

    pub fn warn(&self, warning: impl Into<String>) {
        self.warnings.borrow_mut().push(warning.into());
    }

    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }

    pub fn is_cancelled(&self) -> bool {
        self.saw_cancellation.set(self.cancelled.load(Ordering::Relaxed));
        self.saw_cancellation.get()
    }

    /// Whether the module was cut short. If not, its result is good even if it came too late.
    pub fn was_stopped(&self) -> bool {
        self.saw_cancellation.get()
    }

    /// Sleeps, and fails soon after the task is cancelled.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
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

    pub fn open_attachment(&self, index: usize) -> io::Result<Box<dyn Read + 'a>> {
        match self.invocation.attachments.get(index) {
            Some(Attachment { inline: Some(content), .. }) => Ok(Box::new(content.as_slice())),
            Some(_) => self.caller.pull(index),
            None => Err(io::Error::other("the task brought no such file")),
        }
    }

    /// Sends the file that the controller is fetching.
    pub fn send(&self, mut content: impl Read) -> io::Result<()> {
        let mut chunk = vec![0; BUFFER];
        while let length @ 1.. = content.read(&mut chunk)? {
            self.caller.push(&chunk[..length])?;
        }
        Ok(())
    }
}

impl http::Task for Context<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        self.variable(name)
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled()
    }

    fn dial(&self, host: &str, port: u16, timeout: Duration) -> io::Result<std::net::TcpStream> {
        let dial = if crate::stage::is_set() { crate::stage::dial } else { http::dial };
        dial(host, port, timeout)
    }
}
