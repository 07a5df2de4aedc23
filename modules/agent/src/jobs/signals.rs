//! The few calls of a supervisor that have no safe wrapper.

use std::io;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::time::Duration;

use rustix::process::Pid;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wakeup {
    Terminate,
    /// A child has ended, or the time is up.
    Other,
}

/// Signals that are held back until they are waited for, so that none is missed.
pub(super) struct Signals(libc::sigset_t);

impl Signals {
    pub fn block() -> Self {
        let mut set = MaybeUninit::uninit();
        // SAFETY: `sigemptyset` initialises the set before anything reads it.
        unsafe {
            libc::sigemptyset(set.as_mut_ptr());
            for signal in [libc::SIGCHLD, libc::SIGTERM, libc::SIGHUP] {
                libc::sigaddset(set.as_mut_ptr(), signal);
            }
            libc::sigprocmask(libc::SIG_BLOCK, set.as_ptr(), null_mut());
            Self(set.assume_init())
        }
    }

    /// For a child, whose programs would inherit the block.
    pub fn unblock(&self) {
        // SAFETY: the set is initialised, and the old mask is not asked for.
        unsafe { libc::sigprocmask(libc::SIG_UNBLOCK, &self.0, null_mut()) };
    }

    pub fn wait(&self, timeout: Duration) -> Wakeup {
        let timeout = timeout.min(Duration::from_secs(3600));
        let timeout =
            libc::timespec { tv_sec: timeout.as_secs() as _, tv_nsec: timeout.subsec_nanos() as _ };
        // SAFETY: the set and the timeout are initialised, and the details are not asked for.
        match unsafe { libc::sigtimedwait(&self.0, null_mut(), &timeout) } {
            libc::SIGTERM => Wakeup::Terminate,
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
