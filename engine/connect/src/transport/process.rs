//! A child process as a channel.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use futures_util::future::OptionFuture;
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, Command};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use wire::protocol::{Port, Urgency};

use super::{ASIDES, Aside, Channel};
use crate::{LinkError, Result};

/// For how long the exit waits to be told after the end of stderr, which a daemon may hold open.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// How long a command may clean up after a `timeout`, and after an interruption.
const BRIEF_GRACE: Duration = Duration::from_secs(1);
const LONG_GRACE: Duration = Duration::from_secs(30);

/// How a child is stopped when its channel is dropped.
pub enum Stop {
    AtOnce,
    /// It is the user's own command, or carries that, and is asked first.
    With(watch::Receiver<Urgency>),
}

/// Like [`spawn`], with an error for the user.
pub fn start(command: Command, stop: Stop, held: impl Send + 'static) -> Result<Channel> {
    let program = command.as_std().get_program().to_string_lossy().into_owned();
    spawn(command, stop, held).map_err(|error| {
        let advice = match Errno::from_io_error(&error) {
            Some(Errno::MFILE) => {
                ". Raise the hard limit on open files (ulimit -Hn) to 8 for each host"
            }
            _ => "",
        };
        LinkError::Failed(format!("Cannot run {program}: {error}{advice}"))
    })
}

/// `held` is dropped when the child has ended.
pub fn spawn(
    mut command: Command,
    mut stop: Stop,
    held: impl Send + 'static,
) -> io::Result<Channel> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    let (Some(stdin), Some(stdout), Some(mut stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let (sender, asides) = mpsc::channel(ASIDES);
    // A closed pipe would kill a command that prints while it cleans up.
    let spare = matches!(stop, Stop::With(_)).then(|| stdout.as_fd().try_clone_to_owned());
    tokio::spawn(async move {
        tokio::select! {
            () = follow(&mut child, &mut stderr, &sender) => {}
            () = sender.closed() => end(&mut child, &mut stop).await,
        }
        drop((held, spare));
    });
    Ok(Channel { stdin: Box::new(stdin), stdout: Box::new(stdout), asides, keyboard: None })
}

/// Gives the child a session of its own, where neither Ctrl-C nor our terminal reaches it.
pub fn leave_terminal(command: &mut Command) {
    // SAFETY: the closure makes one system call, which neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

async fn follow(child: &mut Child, stderr: &mut ChildStderr, asides: &mpsc::Sender<Aside>) {
    let relay = async {
        loop {
            let mut bytes = Vec::with_capacity(1024);
            match stderr.read_buf(&mut bytes).await {
                Ok(1..) => drop(asides.send(Aside::Said(Port::Error, bytes)).await),
                _ => break,
            }
        }
    };
    tokio::pin!(relay);
    let (status, is_open) = tokio::select! {
        () = &mut relay => (child.wait().await, false),
        status = child.wait() => (status, timeout(LAST_WORDS, &mut relay).await.is_err()),
    };
    let code = status.ok().and_then(|it| it.code().or(it.signal().map(|signal| 128 + signal)));
    let exit = asides.send(Aside::Exited(code.unwrap_or(-1)));
    let _ = tokio::join!(exit, OptionFuture::from(is_open.then_some(relay)));
}

/// Each child leads a process group, which holds its ProxyCommand or its shell's children.
async fn end(child: &mut Child, stop: &mut Stop) {
    let Some(group) = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) else { return };
    if let Stop::With(urgency) = stop {
        let grace = if *urgency.borrow() == Urgency::Gentle { LONG_GRACE } else { BRIEF_GRACE };
        let _ = kill_process_group(group, Signal::TERM);
        let all_ended = async {
            let _ = child.wait().await;
            while test_kill_process_group(group).is_ok() {
                sleep(Duration::from_millis(20)).await;
            }
        };
        tokio::select! {
            () = all_ended => return,
            () = sleep(grace) => {}
            _ = urgency.wait_for(|it| *it == Urgency::Immediate) => {}
        }
    }
    let _ = kill_process_group(group, Signal::KILL);
    let _ = child.kill().await;
}
