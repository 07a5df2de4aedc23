//! The one way in which a module starts a program.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{self, Stdio};
use std::time::Duration;

use machine::processes;
use pycompat::codec;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use wire::module::{Result, Stop};
use wire::output::{OUTPUT_TOO_LONG, WRITER_CUT_OFF};
use wire::stage::Note;

use super::pump::{Ending, Pump};
use super::{locale_variables, search};
use crate::context::Context;
use crate::stage::{self, record};

/// What a program did. The streams keep every byte, as [`codec`] carries them.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The exit code, or minus the number of the signal that ended the program.
    pub rc: i32,
    pub stdout: String,
    pub stderr: String,
    /// Whether a stream went past the limit. Only its start is kept, and the task has to fail.
    pub truncated: bool,
    /// Whether something that the program left behind was still printing when the wait ended.
    pub cut_off: bool,
}

impl Output {
    pub fn success(&self) -> bool {
        self.rc == 0
    }

    /// A failure that carries `rc`, `stdout` and `stderr`.
    pub fn failure(&self, message: impl Into<String>) -> Stop {
        Stop::failed(message)
            .with("rc", self.rc)
            .with("stdout", &self.stdout)
            .with("stderr", &self.stderr)
    }
}

/// A program to run with the task's environment, in a process group of its own.
#[must_use]
pub struct Command<'a> {
    context: &'a Context<'a>,
    program: PathBuf,
    arguments: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    directory: Option<PathBuf>,
    input: Option<Vec<u8>>,
    umask: Option<u32>,
    streamed: bool,
    errand: Errand,
}

/// What a program is run for, where that matters on a stage.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Errand {
    Other,
    Download,
    Install,
}

impl<'a> Command<'a> {
    pub fn new(context: &'a Context<'a>, program: impl AsRef<OsStr>) -> Self {
        Self {
            context,
            program: restored(program).into(),
            arguments: Vec::new(),
            environment: Vec::new(),
            directory: None,
            input: None,
            umask: None,
            streamed: false,
            errand: Errand::Other,
        }
    }

    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(restored));
        self
    }

    /// Sets a variable, over the task's `environment`.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((restored(name), restored(value)));
        self
    }

    pub fn cwd(mut self, directory: impl AsRef<Path>) -> Self {
        self.directory = Some(directory.as_ref().into());
        self
    }

    /// Without this the program reads `/dev/null`.
    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    pub fn umask(mut self, umask: u32) -> Self {
        self.umask = Some(umask);
        self
    }

    /// Also passes the output to the caller as it comes. That is not the default, because a
    /// module's own probes, such as `getent shadow`, may print secrets.
    pub fn streamed(mut self) -> Self {
        self.streamed = true;
        self
    }

    /// The program only downloads. On a stage no other gets the network.
    pub fn downloading(self) -> Self {
        Self { errand: Errand::Download, ..self }
    }

    /// The program installs or removes packages. A rehearsal counts the files that it writes, and
    /// does not list them.
    pub fn installing(self) -> Self {
        Self { errand: Errand::Install, ..self }
    }

    /// Runs the program to its end. An exit code other than 0 is no error.
    pub fn run(self) -> Result<Output> {
        let output = self.try_run().map_err(|error| {
            let failure = Stop::failed(format!("cannot run {}: {error}", self.program.display()));
            match error.raw_os_error() {
                Some(code) => failure.with("rc", code),
                None => failure,
            }
        })?;
        if output.truncated {
            return Err(output.failure(OUTPUT_TOO_LONG).with("output_truncated", true));
        }
        Ok(output)
    }

    /// Runs the program, and fails with its own words unless it exits with 0.
    pub fn run_checked(self) -> Result<Output> {
        let program = self.program.clone();
        let output = self.run()?;
        if output.success() {
            return Ok(output);
        }
        let words = [&output.stderr, &output.stdout].map(|text| text.trim());
        let words = words.into_iter().find(|text| !text.is_empty()).unwrap_or("no output");
        Err(output.failure(format!("{} failed (rc {}): {words}", program.display(), output.rc)))
    }

    /// As [`Self::run`], for a module that itself words a failure to start, or too much output.
    pub fn try_run(&self) -> io::Result<Output> {
        let cancelled = || io::Error::other("the task was cancelled");
        if self.context.is_cancelled() {
            return Err(cancelled());
        }
        let began = self.is_on_stage_to(Errand::Install).then(record::now);
        let child = self.spawn()?;
        let (pid, rolls) = (child.id().cast_signed(), &self.context.rolls);
        // On the roll that matters, the child has listed itself.
        let _ = rolls.add(pid);
        let input = self.input.as_deref().unwrap_or_default();
        let mut pump = Pump::new(self.context, child, input, self.streamed);
        let ending = pump.run();
        rolls.remove(pid);
        began.inspect(|began| record::add(&Note::Installed(*began, record::file_time())));
        match ending? {
            Ending::Exited(status) => {
                let rc = status.code().or(status.signal().map(|signal| -signal)).unwrap_or(-1);
                let output = pump.into_output(rc);
                if output.cut_off {
                    self.context.warn(WRITER_CUT_OFF);
                }
                Ok(output)
            }
            Ending::Cancelled => Err(cancelled()),
        }
    }

    fn is_on_stage_to(&self, errand: Errand) -> bool {
        self.errand == errand && stage::is_set()
    }

    fn spawn(&self) -> io::Result<process::Child> {
        let mut command;
        if self.is_on_stage_to(Errand::Download) {
            command = process::Command::new(crate::own_program::path());
            command.arg(stage::DOWNLOAD).arg(self.locate()?);
        } else {
            command = process::Command::new(self.locate()?);
            command.arg0(&self.program);
        }
        command
            .args(&self.arguments)
            .envs(self.context.environment())
            .envs(locale_variables(self.context))
            .envs(self.environment.iter().map(|(name, value)| (name, value)))
            .stdin(if self.input.is_some() { Stdio::piped() } else { Stdio::null() })
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0);
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        if let Some(umask) = self.umask {
            let set_umask = move || {
                rustix::process::umask(rustix::fs::Mode::from_raw_mode(umask));
                Ok(())
            };
            // SAFETY: the closure makes one system call, which is safe between fork and exec.
            unsafe { command.pre_exec(set_umask) };
        }
        if let Some(wanted) = self.context.invocation.open_files.map(u64::from) {
            let maximum = getrlimit(Resource::Nofile).maximum;
            let limit = Rlimit { current: Some(wanted.min(maximum.unwrap_or(wanted))), maximum };
            // SAFETY: as above.
            unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Nofile, limit)?)) };
        }
        // Only then, since it takes a fork where std can otherwise posix_spawn.
        if let Some(roll) = self.context.rolls.queue.clone() {
            // SAFETY: the closure makes system calls, and neither allocates nor locks.
            unsafe { command.pre_exec(move || roll.add(processes::own_pid())) };
        }
        retry_while_busy(|| command.spawn())
    }

    /// Given a bare name and a changed `PATH`, std would fork where it can otherwise posix_spawn.
    fn locate(&self) -> io::Result<PathBuf> {
        if self.program.as_os_str().as_encoded_bytes().contains(&b'/') {
            return Ok(self.program.clone());
        }
        let own_path = self.environment.iter().rfind(|(name, _)| name == "PATH");
        let path = own_path.map_or_else(|| search::path(self.context), |(_, path)| path.clone());
        let base = self.directory.as_deref().unwrap_or(Path::new("."));
        let mut error = rustix::io::Errno::NOENT;
        for folder in std::env::split_paths(&path) {
            let candidate = Path::new(".").join(folder).join(&self.program);
            if search::is_executable(&base.join(&candidate)) {
                return Ok(candidate);
            } else if base.join(&candidate).is_file() {
                error = rustix::io::Errno::ACCESS;
            }
        }
        Err(error.into())
    }
}

/// Puts back the bytes that a task's text stands in for, so that no module has to.
fn restored(word: impl AsRef<OsStr>) -> OsString {
    let word = word.as_ref();
    word.to_str().map_or_else(|| word.into(), codec::to_os)
}

/// A program that was written a moment ago can still be open in a child of another thread, which
/// has been forked and has not yet reached its exec.
fn retry_while_busy<T>(mut spawn: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..50 {
        match spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(Duration::from_millis(10));
            }
            outcome => return outcome,
        }
    }
    spawn()
}
