//! Puts the process in order, while it still has one thread.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;

use rustix::process::{self, Pid, WaitOptions};
use rustix::stdio;

/// The two directions of the link.
pub struct Streams {
    pub input: OwnedFd,
    pub output: OwnedFd,
}

/// Moves the link off descriptors 0 and 1, so that no stray print and no child can damage it.
pub fn take_standard_streams() -> io::Result<Streams> {
    let input = rustix::io::fcntl_dupfd_cloexec(stdio::stdin(), 3)?;
    let output = rustix::io::fcntl_dupfd_cloexec(stdio::stdout(), 3)?;
    // A chroot may have no /dev.
    let nothing: OwnedFd = match File::options().read(true).write(true).open("/dev/null") {
        Ok(null) => null.into(),
        Err(_) => io::pipe()?.0.into(),
    };
    stdio::dup2_stdin(&nothing)?;
    stdio::dup2_stdout(&nothing)?;
    // Under its own name the agent would be listed as `agent-` and some hex digits, or a number.
    let _ = rustix::thread::set_name(c"understudy-link");
    Ok(Streams { input, output })
}

/// Carries on in a child that has no terminal.
///
/// sudo kills its command when the terminal hangs up, which a dropped link causes, and it ends
/// the session when its command exits. So the parent stays behind, to be waited for or killed.
pub fn leave_terminal() -> io::Result<()> {
    if File::open("/dev/tty").is_err() {
        // It fails only for a process that leads its group already.
        let _ = process::setsid();
        return Ok(());
    }
    // SAFETY: no other thread has been started yet.
    let child = match unsafe { libc::fork() } {
        -1 => return Err(io::Error::last_os_error()),
        0 => return Ok(process::setsid().map(drop)?),
        child => Pid::from_raw(child),
    };
    let waited = rustix::io::retry_on_intr(|| process::waitpid(child, WaitOptions::empty()))?;
    let status = waited.map(|(_, status)| status);
    let killed = status.and_then(|status| status.terminating_signal()).map(|signal| 128 + signal);
    std::process::exit(killed.or(status.and_then(|status| status.exit_status())).unwrap_or(1))
}
