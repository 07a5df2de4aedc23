use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use machine::processes::Process;
use pycompat::codec::to_bytes;
use rustix::process::Pid;
use wire::invocation::Invocation;
use wire::module::Stop;
use wire::output::{OUTPUT_LIMIT, OUTPUT_TOO_LONG, Stream, WRITER_CUT_OFF};

use super::{Command, ExitNotice, wait_readable, which};
use crate::context::{Caller, Context};

/// A task that keeps what is streamed to it, and is cancelled when a command prints `cancel`.
#[derive(Default)]
struct Task {
    invocation: Invocation,
    heard: Mutex<String>,
    cancelled: AtomicBool,
}

impl Task {
    fn context(&self) -> Context<'_> {
        Context::new(&self.invocation, self, &self.cancelled)
    }
}

impl Caller for Task {
    fn output(&self, _: Stream, chunk: &[u8]) {
        let mut heard = self.heard.lock().unwrap();
        heard.push_str(&String::from_utf8_lossy(chunk));
        self.cancelled.store(heard.contains("cancel"), Ordering::Relaxed);
    }
}

fn shell<'a>(context: &'a Context, script: &str) -> Command<'a> {
    Command::new(context, "sh").args(["-c", script])
}

#[test]
fn reports_streams_exit_codes_and_signals() {
    let task = Task::default();
    let context = task.context();
    let output = shell(&context, r"printf 'caf\351'; echo no >&2; exit 3").run().unwrap();
    assert_eq!(
        (output.rc, &*to_bytes(&output.stdout), &*output.stderr),
        (3, &b"caf\xe9"[..], "no\n")
    );
    assert_eq!(shell(&context, "kill -9 $$").run().unwrap().rc, -9);
    assert_eq!(shell(&context, "umask").umask(0o027).run().unwrap().stdout, "0027\n");
    assert_eq!(*task.heard.lock().unwrap(), "", "streaming is opt-in");
}

#[test]
fn large_input_does_not_deadlock_and_need_not_be_read() {
    let task = Task::default();
    let input = "x".repeat(3 << 20);
    let echoed = Command::new(&task.context(), "cat").stdin(&*input).run().unwrap();
    assert!(echoed.stdout == input && !echoed.truncated);
    assert!(Command::new(&task.context(), "true").stdin(input).run().unwrap().success());
}

#[test]
fn output_past_the_limit_fails_any_module() {
    let task = Task::default();
    let script = format!("head -c {} /dev/zero", OUTPUT_LIMIT + 1);
    let stop = shell(&task.context(), &script).run().unwrap_err();
    assert!(matches!(stop, Stop::Failed { message, .. } if message == OUTPUT_TOO_LONG));
}

#[test]
fn output_is_read_after_the_exit_until_the_writer_is_cut_off() {
    let task = Task::default();
    let context = task.context();
    let script = "(for line in $(seq 70); do echo $line; sleep 0.1; done) &";
    let output = shell(&context, script).run().unwrap();
    assert!(output.cut_off && output.stdout.lines().count() > 12, "{output:?}");
    assert_eq!(context.take_warnings(), [WRITER_CUT_OFF]);
}

#[test]
fn programs_are_found_along_the_path_of_the_task() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("/bin/sh", folder.path().join("mine")).unwrap();
    let mut task = Task::default();
    task.invocation.environment.insert("PATH".into(), folder.path().display().to_string());
    let context = task.context();
    assert_eq!(which(&context, "mine"), Some(folder.path().join("mine")));
    assert_eq!(Command::new(&context, "mine").args(["-c", "exit 4"]).run().unwrap().rc, 4);
    let missing = Command::new(&context, "sh").try_run().unwrap_err();
    assert_eq!(missing.kind(), io::ErrorKind::NotFound);
}

#[test]
fn a_daemon_that_holds_stdout_neither_blocks_the_task_nor_dies() {
    let folder = tempfile::tempdir().unwrap();
    let task = Task::default();
    let context = task.context();
    let daemon = "mkfifo go done; (read x < go; echo late; echo alive > done) & echo launched";
    assert_eq!(shell(&context, daemon).cwd(&folder).run().unwrap().stdout, "launched\n");
    let ask = shell(&context, "timeout 20 sh -c 'echo > go; cat done'").cwd(&folder);
    assert_eq!(ask.run().unwrap().stdout, "alive\n");
}

#[test]
fn cancelling_stops_other_groups_orphans_and_those_that_ignore_sigterm() {
    let task = Task::default();
    let script = "trap '' TERM; echo $$; setsid sleep 60 >/dev/null 2>&1 & echo $!
        (setsid sleep 60 & echo $!); (sleep 60 >/dev/null 2>&1 & echo $!); echo cancel; sleep 60";
    assert!(shell(&task.context(), script).streamed().run().is_err());
    let heard = task.heard.lock().unwrap();
    let pids: Vec<i32> = heard.lines().flat_map(str::parse).collect();
    assert_eq!(pids.len(), 4);
    assert!(!pids.into_iter().filter_map(Process::read).any(|process| process.id.is_alive()));
}

#[test]
fn an_exit_is_noticed_without_pidfd() {
    let mut cat = std::process::Command::new("cat");
    let mut child = cat.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let notice = ExitNotice::from_thread(Pid::from_child(&child)).unwrap();
    assert!(!wait_readable(&notice, Duration::ZERO));
    drop(child.stdin.take());
    assert!(wait_readable(&notice, Duration::from_secs(20)));
    assert!(child.wait().unwrap().success());
}
