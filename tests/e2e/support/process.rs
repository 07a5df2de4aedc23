//! The binary while it runs, and what it left.

use std::fmt;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

/// No test measures time. This only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    assert!(comes_true(condition), "gave up waiting until {what}");
}

pub fn comes_true(mut condition: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    while !condition() {
        if began.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(
            (began.elapsed() / 10).clamp(Duration::from_millis(2), Duration::from_millis(50)),
        );
    }
    true
}

/// It is killed if the test drops it.
pub struct Running {
    child: Child,
    root: String,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    /// `root` is the folder that snapshots show as `[ROOT]`.
    pub fn start(mut command: Command, root: &Path) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let writer = |file: &NamedTempFile| File::options().append(true).open(file).unwrap();
        command.stdin(Stdio::piped()).stdout(writer(&stdout)).stderr(writer(&stderr));
        // Without a terminal, no question goes to whoever runs the tests. It fails only where the
        // test has given the command a session already.
        let leave_terminal = || rustix::process::setsid().map(drop).or(Ok(()));
        // SAFETY: one system call.
        unsafe { command.pre_exec(leave_terminal) };
        Self { child: command.spawn().unwrap(), root: root.display().to_string(), stdout, stderr }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    /// Writes to its standard input, which stays open until `finish`.
    pub fn typing(mut self, text: &str) -> Self {
        let _ = self.child.stdin.as_mut().unwrap().write_all(text.as_bytes());
        self
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn has_said(&self, text: &str) -> bool {
        self.so_far(0).has(text)
    }

    /// Returns once either stream holds `text`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        comes_true(|| self.has_ended() || self.so_far(0).has(text));
        self.so_far(0).says(text);
    }

    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        self.child.stdin.take();
        assert!(comes_true(|| self.has_ended()), "it hangs\n{}", self.so_far(0));
        let status = self.child.wait().unwrap();
        self.so_far(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap())
    }

    fn so_far(&self, status: i32) -> Outcome {
        let read = |file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
        let (stdout, stderr) = (read(&self.stdout), read(&self.stderr));
        Outcome { status, stdout, stderr, root: self.root.clone() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Its `Display` is made for snapshots: the status and both streams, with no temporary path.
pub struct Outcome {
    /// As a shell gives it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    root: String,
}

impl Outcome {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits_with(0)
    }

    #[track_caller]
    pub fn exits_with(self, status: i32) -> Self {
        assert!(self.status == status, "expected status {status}\n{self}");
        self
    }

    /// Either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.has(text), "expected {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.has(text), "did not expect {text:?}\n{self}");
        self
    }

    pub fn has(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "status: {}", self.status)?;
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                writeln!(f, "--- {name}")?;
                let text = text.replace(&self.root, "[ROOT]");
                text.lines().try_for_each(|line| writeln!(f, "{}", line.trim_end()))?;
            }
        }
        Ok(())
    }
}
