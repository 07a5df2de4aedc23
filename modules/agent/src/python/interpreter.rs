//! Warm interpreters. Each runs `forker.py`, and serves one task at a time.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::Mutex;
use std::time::Duration;

use machine::processes::{self, Process, ProcessId};
use native::context::Context;
use native::process::halt::{self, Halt};
use native::process::{Output, wait_readable};
use pycompat::codec;
use serde::Deserialize;
use serde_json::Value as Json;
use wire::module::{OrFail, Result, Stop};

use crate::lock;

const FORKER: &str = include_str!("forker.py");
/// Any Python can read this, which cannot be said of the rest.
const PRELUDE: &str =
    r#"import os, sys; sys.version_info < (3, 6) and sys.exit(os.write(0, b'"unfit"\n')); "#;

const MAX_IDLE: usize = 8;
const CANCELLATION_DELAY: Duration = Duration::from_millis(50);

static IDLE: Mutex<Vec<Interpreter>> = Mutex::new(Vec::new());

/// All that an interpreter takes in as it starts, and that a fork cannot change.
#[derive(Clone, PartialEq, Eq)]
struct Identity {
    command: String,
    foundation: String,
    environment: Vec<(OsString, OsString)>,
}

struct Interpreter {
    identity: Identity,
    process: Child,
    line: BufReader<UnixStream>,
    /// What it printed, which matters only if it dies.
    last_words: PipeReader,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer<T> {
    /// Python or its packages have changed since it started. The task has not been run.
    Stale,
    /// This Python cannot serve the payload. The task has not been run.
    Unfit,
    Ended(T),
}

/// The two streams follow, with these lengths.
#[derive(Deserialize)]
struct Ending {
    rc: i32,
    stdout: u64,
    stderr: u64,
    truncated: bool,
}

/// Gives nothing if a warm interpreter cannot serve.
pub(super) fn run(
    context: &Context,
    command: &str,
    foundation: &str,
    task: &Json,
) -> Result<Option<Output>> {
    let environment = context.environment().collect();
    let identity = Identity { command: command.into(), foundation: foundation.into(), environment };
    loop {
        let mut interpreter = take_idle(&identity).map_or_else(|| start(&identity), Ok)?;
        // An interpreter whose agent has died stays until its module has ended, and no longer.
        let pid = interpreter.process.id().cast_signed();
        context.rolls.add(pid).or_fail(|| "cannot list the module in the host queue")?;
        let answer = interpreter.run(context, task);
        if answer.is_err() && context.is_cancelled() {
            interpreter.halt(&context.invocation.module);
        }
        context.rolls.remove(pid);
        match answer {
            Ok(Answer::Stale) => {}
            Ok(Answer::Unfit) => return Ok(None),
            Ok(Answer::Ended(output)) => {
                keep(interpreter);
                return Ok(Some(output));
            }
            Err(_) if context.is_cancelled() => return Err(Stop::failed("the task was cancelled")),
            Err(_) => return interpreter.post_mortem().map(Some),
        }
    }
}

/// Returns once they have gone, and so stand in the way of no other user's task.
pub(crate) fn stop_idle() {
    lock(&IDLE).clear();
}

fn take_idle(identity: &Identity) -> Option<Interpreter> {
    let mut idle = lock(&IDLE);
    idle.retain_mut(|interpreter| matches!(interpreter.process.try_wait(), Ok(None)));
    let position = idle.iter().rposition(|interpreter| interpreter.identity == *identity)?;
    Some(idle.remove(position))
}

fn keep(interpreter: Interpreter) {
    let mut idle = lock(&IDLE);
    idle.push(interpreter);
    let oldest = (idle.len() > MAX_IDLE).then(|| idle.remove(0));
    drop((idle, oldest));
}

fn start(identity: &Identity) -> Result<Interpreter> {
    let spawn = || {
        let (ours, theirs) = UnixStream::pair()?;
        let (last_words, printed) = io::pipe()?;
        // Ansible, too, lets the shell read the setting, which may be `env NAME=value python3`.
        // The program comes down the line, so that a process list stays readable.
        let process = Command::new("/bin/sh")
            .args(["-c", &format!("{} \"$@\"", identity.command), "sh", "-c"])
            .arg(format!("{PRELUDE}exec(sys.stdin.buffer.read({}))", FORKER.len()))
            .envs(identity.environment.clone())
            .stdin(OwnedFd::from(theirs))
            .stdout(printed.try_clone()?)
            .stderr(printed)
            .process_group(0)
            .spawn()?;
        // If it has died already, its last words will say why.
        let _ = (&ours).write_all(FORKER.as_bytes());
        let (identity, line) = (identity.clone(), BufReader::new(ours));
        io::Result::Ok(Interpreter { identity, process, line, last_words })
    };
    spawn().or_fail(|| format!("cannot start {}", identity.command))
}

impl Interpreter {
    fn run(&mut self, context: &Context, task: &Json) -> io::Result<Answer<Output>> {
        // One that has left early has still said why.
        let _ = self.line.get_mut().write_all((pycompat::json::dumps(task) + "\n").as_bytes());
        while !wait_readable(self.line.get_ref(), CANCELLATION_DELAY) {
            if context.is_cancelled() {
                return Err(io::ErrorKind::Interrupted.into());
            }
        }
        let mut heading = String::new();
        self.line.read_line(&mut heading)?;
        let Ending { rc, stdout, stderr, truncated } = match serde_json::from_str(&heading)? {
            Answer::Ended(ending) => ending,
            Answer::Stale => return Ok(Answer::Stale),
            Answer::Unfit => return Ok(Answer::Unfit),
        };
        let (stdout, stderr) =
            (read_text(&mut self.line, stdout)?, read_text(&mut self.line, stderr)?);
        Ok(Answer::Ended(Output { rc, stdout, stderr, truncated, cut_off: false }))
    }

    /// dnf, for one, does its work inside the module's process, which leads a group of its own.
    fn halt(&self, module: &str) {
        let group = self.process.id().cast_signed();
        let find = || processes::with_descendants(|process| process.group == group);
        if !processes::manages_packages(module) {
            // Its commands go first, since one that prints as it cleans up needs the module to read.
            let is_python = |process: &Process| {
                Process::read(process.parent).is_some_and(|parent| parent.group == group)
            };
            let is_command = |id: &ProcessId| {
                Process::read(id.pid).is_some_and(|it| it.group != group && !is_python(&it))
            };
            let commands: Vec<_> = find().into_iter().filter(is_command).collect();
            let find = || processes::with_descendants(|process| commands.contains(&process.id));
            Halt { find: &find, is_package_manager: &|_| false, urgency: &halt::urgency }
                .run(std::thread::sleep);
        }
        let is_package_manager =
            |process: &Process| processes::manages_packages(module) && process.group != group;
        Halt { find: &find, is_package_manager: &is_package_manager, urgency: &halt::urgency }
            .run(std::thread::sleep);
    }

    fn post_mortem(mut self) -> Result<Output> {
        // The line closes a moment before the shell has had its say and ended.
        let mut stderr = String::new();
        let mut piece = [0; 4096];
        while stderr.len() < 1 << 16 && wait_readable(&self.last_words, processes::GRACE) {
            let Ok(length @ 1..) = self.last_words.read(&mut piece) else { break };
            stderr += &String::from_utf8_lossy(&piece[..length]);
        }
        let status = self.stop().ok();
        let rc = status.and_then(|it| it.code().or(it.signal().map(|signal| -signal)));
        let output = Output { rc: rc.unwrap_or(-1), stderr, ..Output::default() };
        super::unless_missing(&self.identity.command, output)
    }

    fn stop(&mut self) -> io::Result<std::process::ExitStatus> {
        if self.process.try_wait()?.is_none() {
            let group = self.process.id().cast_signed();
            processes::stop(|| processes::with_descendants(|process| process.group == group));
        }
        self.process.wait()
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

fn read_text(source: &mut impl Read, length: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    source.take(length).read_to_end(&mut bytes)?;
    Ok(codec::from_vec(bytes))
}
