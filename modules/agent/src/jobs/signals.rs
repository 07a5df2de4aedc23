//! A supervisor's signals, and its forks.

use std::io;
use std::time::Duration;

use native::process::wait_readable;
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use rustix::process::Pid;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wakeup {
    Terminate,
    /// A child has ended, or the time is up.
    Other,
}

/// Signals that are held back until they are waited for, so that none is missed.
pub(super) struct Signals(SigSet, SignalFd);

impl Signals {
    pub fn block() -> io::Result<Self> {
        let set = Signal::SIGCHLD | Signal::SIGTERM | Signal::SIGHUP;
        set.thread_block()?;
        Ok(Self(set, SignalFd::with_flags(&set, SfdFlags::SFD_NONBLOCK | SfdFlags::SFD_CLOEXEC)?))
    }

    /// For a child, whose programs would inherit the block.
    pub fn unblock(&self) {
        let _ = self.0.thread_unblock();
    }

    pub fn wait(&self, timeout: Duration) -> Wakeup {
        wait_readable(&self.1, timeout);
        match self.1.read_signal() {
            Ok(Some(signal)) if signal.ssi_signo == Signal::SIGTERM as u32 => Wakeup::Terminate,
            _ => Wakeup::Other,
        }
    }
}

/// Returns the child's pid in the parent, and `None` in the child.
pub(super) fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: only a supervisor calls this, and it never starts a thread.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid)),
    }
}
