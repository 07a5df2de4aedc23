//! Learning through `poll` that a process has ended.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, WaitId, WaitIdOptions, pidfd_open, waitid};

/// A descriptor that becomes readable when a process ends.
pub struct ExitNotice(OwnedFd);

impl ExitNotice {
    /// For any process. It needs Linux 5.3.
    pub fn of_process(pid: Pid) -> io::Result<Self> {
        Ok(Self(pidfd_open(pid, PidfdFlags::empty())?))
    }

    /// For a child, on any kernel. The child is left for its owner to reap.
    pub(super) fn of_child(pid: Pid) -> io::Result<Self> {
        Self::of_process(pid).or_else(|_| Self::from_thread(pid))
    }

    pub(super) fn from_thread(pid: Pid) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        std::thread::Builder::new().spawn(move || {
            let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            let _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), options));
            drop(writer);
        })?;
        Ok(Self(reader.into()))
    }
}

impl AsFd for ExitNotice {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Whether the descriptor became readable in time. A signal may end the wait early.
pub fn wait_readable(descriptor: &impl AsFd, timeout: Duration) -> bool {
    let mut watched = [PollFd::new(descriptor, PollFlags::IN)];
    wait_for_any(&mut watched, timeout).is_ok_and(|ready| ready > 0)
}

pub(super) fn wait_for_any(watched: &mut [PollFd], timeout: Duration) -> io::Result<usize> {
    match poll(watched, Timespec::try_from(timeout).ok().as_ref()) {
        Err(Errno::INTR) => Ok(0),
        outcome => Ok(outcome?),
    }
}
