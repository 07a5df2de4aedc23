//! The Python process that has imported Ansible, and the workers that it forks.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, IoSlice, Read, Seek, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use dsl::settings::Settings;
use dsl::template::deadline;
use rustix::net::{RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags, recv, sendmsg};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value as Json, json};

use crate::Kind;

macro_rules! package {
    ($($name:ident)*) => {
        [$((
            stringify!($name),
            include_str!(concat!("understudy_bridge/", stringify!($name), ".py")),
        )),*]
    };
}

/// Each after those that it imports.
const PACKAGE: &[(&str, &str)] = &package! {
    release messages wire environment
    actions become caches hosted inventories payloads playbook callbacks templating
    server
};
const BOOTSTRAP: &str = include_str!("bootstrap.py");
/// Importing Ansible may be slow on a busy machine, however short the user's limit for plugins.
const TIME_TO_START: Duration = Duration::from_secs(60);
/// What the server is to do with a line that it is handed.
const FORK: &[u8] = b"+";
const SERVE: &[u8] = b"=";
/// The size of one message.
const MAX_MIB: u64 = 256;

/// It leaves, and takes its workers along, when `control` closes.
pub(super) struct Server {
    process: Child,
    control: UnixStream,
    /// What it and its plugins print. A pipe would fill up, and a terminal is the reporters'.
    printed: File,
    /// The plugins that it has been asked to import.
    pub preloaded: HashSet<(Kind, String)>,
}

pub(super) struct Worker {
    line: BufReader<UnixStream>,
    patience: Duration,
    /// How many plugin folders it has been told of.
    pub known_folders: usize,
    /// And how many secrets.
    pub known_secrets: usize,
}

/// Kills a worker, and what it has started, when it is dropped. That also wakes whoever waits for it.
pub struct Leash {
    worker: Pid,
    /// Then what it has started in other process groups is sought out too, which takes longer.
    pub is_at_work: bool,
}

impl Server {
    pub fn start(python: &Path, settings: &Settings) -> io::Result<Self> {
        let (mut control, theirs) = UnixStream::pair()?;
        let (printed, package) = (tempfile::tempfile()?, json!(PACKAGE).to_string());
        let process = Command::new(python)
            .args(["-X", "utf8", "-c", BOOTSTRAP, &package.len().to_string()])
            .envs(settings.config_file().map(|file| ("ANSIBLE_CONFIG", file)))
            .stdin(OwnedFd::from(theirs))
            .stdout(printed.try_clone()?)
            .stderr(printed.try_clone()?)
            .process_group(0)
            .spawn()?;
        control.write_all(package.as_bytes())?;
        Ok(Self { process, control, printed, preloaded: HashSet::new() })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    pub fn fork(&mut self, patience: Duration) -> Result<(Worker, Leash), String> {
        self.connect(FORK, patience)
            .map(|(worker, pid)| (worker, Leash { worker: pid, is_at_work: false }))
    }

    /// The server itself, for one request. What that imports, every later worker has.
    pub fn lend(&mut self, patience: Duration) -> Result<Worker, String> {
        deadline::during(None, || self.connect(SERVE, patience)).map(|(worker, _)| worker)
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }

    fn connect(&mut self, order: &[u8], patience: Duration) -> Result<(Worker, Pid), String> {
        let worker = self.hand_over(order, patience.max(TIME_TO_START));
        let mut worker = worker.map_err(|error| self.failure(error.to_string()))?;
        let greeting = worker.receive().map_err(|cause| self.failure(cause))?;
        worker.set_patience(patience).map_err(|error| error.to_string())?;
        let pid = greeting["pid"].as_i64().and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
        Ok((worker, pid.ok_or("the bridge did not say who it is")?))
    }

    fn hand_over(&self, order: &[u8], patience: Duration) -> io::Result<Worker> {
        let (ours, theirs) = UnixStream::pair()?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let (mut rights, descriptors) = (SendAncillaryBuffer::new(&mut space), [theirs.as_fd()]);
        rights.push(SendAncillaryMessage::ScmRights(&descriptors));
        sendmsg(&self.control, &[IoSlice::new(order)], &mut rights, SendFlags::empty())?;
        let mut worker =
            Worker { line: BufReader::new(ours), patience, known_folders: 0, known_secrets: 0 };
        worker.set_patience(patience).map(|()| worker)
    }

    /// A server that cannot fork is of no more use. The last line of a traceback says why.
    fn failure(&mut self, cause: String) -> String {
        let mut printed = Vec::new();
        self.kill();
        let _ = self.printed.rewind().and_then(|()| self.printed.read_to_end(&mut printed));
        let printed = String::from_utf8_lossy(&printed);
        let last_words = printed.lines().rfind(|line| !line.trim().is_empty());
        format!("the bridge did not start: {}", last_words.unwrap_or(&cause))
    }
}

impl Worker {
    pub fn send(&mut self, message: &Json) -> Result<(), String> {
        let line = pycompat::json::to_string(message) + "\n";
        let sent = self.line.get_mut().write_all(line.as_bytes());
        sent.map_err(|error| self.explain(&error))
    }

    pub fn receive(&mut self) -> Result<Json, String> {
        let (mut text, began) = (Vec::new(), Instant::now());
        let mut bounded = (&mut self.line).take(MAX_MIB << 20);
        while let Err(error) = bounded.read_until(b'\n', &mut text) {
            if error.kind() != io::ErrorKind::WouldBlock || began.elapsed() >= self.patience {
                return Err(self.explain(&error));
            }
            deadline::check().map_err(|overdue| overdue.message)?;
        }
        match (text.ends_with(b"\n"), bounded.limit()) {
            (true, _) => pycompat::json::parse_bytes(&text)
                .map_err(|error| format!("the bridge sent what cannot be read: {error}")),
            (false, 0) => Err(format!("a plugin's answer is over the limit of {MAX_MIB} MiB")),
            (false, _) => Err(self.explain(&io::ErrorKind::UnexpectedEof.into())),
        }
    }

    /// An idle worker has nothing to say, so anything to read is its end.
    pub fn is_alive(&self) -> bool {
        let peeked = recv(self.line.get_ref(), &mut [0; 1], RecvFlags::PEEK | RecvFlags::DONTWAIT);
        peeked.err() == Some(rustix::io::Errno::AGAIN)
    }

    pub fn wait_without_limit(&mut self) {
        self.patience = Duration::MAX;
    }

    fn set_patience(&mut self, patience: Duration) -> io::Result<()> {
        self.patience = patience;
        self.line.get_ref().set_read_timeout(Some(deadline::TICK))?;
        self.line.get_ref().set_write_timeout(Some(patience))
    }

    fn explain(&self, error: &io::Error) -> String {
        match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => format!(
                "the bridge gave no answer in {} seconds (UNDERSTUDY_BRIDGE_TIMEOUT)",
                self.patience.as_secs()
            ),
            _ => "the bridge's Python process died".into(),
        }
    }
}

impl Leash {
    /// For a worker that has done its work: what it has left running is meant to run.
    pub fn release(self) {
        std::mem::forget(self);
    }
}

impl Drop for Leash {
    fn drop(&mut self) {
        if self.is_at_work {
            machine::processes::stop_marked(self.worker.as_raw_pid(), None);
        }
        let _ = kill_process_group(self.worker, Signal::KILL);
    }
}
