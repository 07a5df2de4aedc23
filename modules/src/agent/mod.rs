//! The agent: one process that serves a controller's requests over its standard streams.

mod askpass;
mod attempts;
mod caller;
mod install;
mod line;
mod predecessor;
mod server;
mod startup;
mod tunnel;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::protocol::ASKPASS_VARIABLE;
use crate::{accounts, jobs};

/// Does what the command line says:
///
/// - `serve` serves, and keeps nothing on disk.
/// - `serve FOLDER` serves from `FOLDER`. It was started in its cache, where it keeps the
///   outcomes that a dropped link leaves undelivered.
/// - `install SHA256` checks this executable and gives it its name in the cache.
/// - `supervise` becomes a job's supervisor.
pub fn main() -> ExitCode {
    accounts::pin_name_service();
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let done = match arguments.as_slice() {
        [mode] if mode == "serve" => serve(None),
        [mode, folder] if mode == "serve" => serve(Some(Path::new(folder))),
        [mode, sha256] if mode == "install" => install::install(&sha256.to_string_lossy()),
        [mode] if mode == "supervise" => {
            jobs::supervise();
            Ok(())
        }
        other => match (std::env::var(ASKPASS_VARIABLE), other) {
            (Ok(address), [question]) => askpass::ask(&address, &question.to_string_lossy()),
            _ => Err(io::Error::other("this program is for Understudy to start")),
        },
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "understudy-agent: {error}");
            ExitCode::FAILURE
        }
    }
}

fn serve(folder: Option<&Path>) -> io::Result<()> {
    let line = startup::take_standard_streams()?;
    // The controller's own child can simply leave, and stays the process that it would kill.
    if folder.is_some() || rustix::process::setsid().is_err() {
        startup::leave_terminal()?;
    }
    let store = folder.and_then(|folder| {
        let store = attempts::Store::open(Path::new(".")).ok();
        startup::enter(folder);
        store
    });
    server::serve(line, store)
}

/// No lock of the agent guards anything that a panic could leave half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
