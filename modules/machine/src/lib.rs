//! What the controller and the agent both do on their own machine.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

pub mod accounts;
pub mod checksum;
#[cfg(target_os = "linux")]
pub mod flags;
pub mod fragments;
pub mod inheritance;
pub mod paths;
pub mod processes;

use std::fs::TryLockError;
use std::io;
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use rustix::time::{ClockId, clock_gettime};

/// How much of a large file is handled at a time.
pub const BUFFER: usize = 128 << 10;
/// The bits of a mode that `chmod` sets.
pub const PERMISSIONS: u32 = 0o7777;

/// Differs between machines, and after each reboot.
pub fn boot_id() -> &'static str {
    static ID: LazyLock<String> = LazyLock::new(|| processes::read_boot_id().unwrap_or_default());
    ID.trim()
}

/// Seconds since 1970.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// The monotonic clock, which all processes of one boot share.
pub fn uptime() -> Duration {
    clock_gettime(ClockId::Monotonic).try_into().unwrap_or_default()
}

/// Takes a lock that others keep only for a moment. It gives up on one that a frozen process keeps.
pub fn lock_patiently(try_lock: impl Fn() -> Result<(), TryLockError>) -> io::Result<()> {
    const PATIENCE: Duration = Duration::from_secs(60);
    let started = Instant::now();
    loop {
        match try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if started.elapsed() > PATIENCE => {
                return Err(io::Error::other("another process has kept it locked for too long"));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
        }
    }
}
