//! The agent: one process that serves a controller's requests over its standard streams.

mod attempts;
mod caller;
mod door;
mod install;
mod jobs;
mod line;
mod predecessor;
mod python;
mod queue;
mod server;
mod stage;
mod startup;
mod surroundings;
mod task;
mod tunnel;
mod workplace;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

use door::Door;
use machine::accounts;
use wire::protocol::{MARKER, VERSION};
use workplace::Workplace;

/// Does what the command line says:
///
/// - `serve` serves, and keeps nothing on disk.
/// - `serve FOLDER` serves from `FOLDER`. It was started in its cache, where it keeps the
///   outcomes that a dropped link leaves undelivered.
/// - `serve-relayed FOLDER` does the same for a become user, behind the login's agent.
/// - `install SHA256` checks this executable and gives it its name in the cache.
/// - `supervise` becomes a job's supervisor.
/// - `hold FOLDER TOKEN` makes the shell that runs it hold a run's place in a host queue.
/// - `stamp` names the sources that it was built from. A controller looks for that text in it.
fn main() -> ExitCode {
    accounts::pin_name_service();
    native::own_program::remember();
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    if let Some(code) = stage::play_part(&arguments) {
        let code = code.inspect_err(|error| drop(writeln!(io::stderr(), "{error}")));
        return code.map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8));
    }
    let done = match arguments.as_slice() {
        [mode] if mode == "serve" => serve(None, || None),
        [mode, folder] if mode == "serve" => serve(Some(Path::new(folder)), || None),
        [mode, folder] if mode == "serve-relayed" => {
            serve(Some(Path::new(folder)), || Door::open().ok())
        }
        [mode, sha256] if mode == "install" => install::install(&sha256.to_string_lossy()),
        [mode] if mode == "supervise" => {
            jobs::supervise();
            Ok(())
        }
        [mode, folder, token] if mode == "hold" => {
            queue::hold_for_parent(Path::new(folder), token.to_string_lossy().into())
        }
        [mode] if mode == "stamp" => writeln!(io::stdout(), "{}", env!("UNDERSTUDY_STAMP")),
        _ => Err(io::Error::other("this program is for Understudy to start")),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "understudy-agent: {error}");
            ExitCode::FAILURE
        }
    }
}

fn serve(folder: Option<&Path>, door: fn() -> Option<Door>) -> io::Result<()> {
    let mut streams = startup::take_standard_streams()?;
    // The controller's own child can simply leave, and stays the process that it would kill.
    if folder.is_some() || rustix::process::setsid().is_err() {
        startup::leave_terminal()?;
    }
    let door = door();
    let invitation = door.as_ref().map(|door| format!(" {}", door.invitation()));
    let greeting = format!("{MARKER}agent {VERSION}{}\n", invitation.unwrap_or_default());
    File::from(streams.output.try_clone()?).write_all(greeting.as_bytes())?;
    if let Some(door) = door {
        streams = door.admit(streams)?;
    }
    let store = folder.and_then(|_| attempts::Store::open(Path::new(".")).ok());
    // The controller has set `PWD` for its own child, and that keeps the symlinks in the path.
    let here = || {
        let real = std::env::current_dir().unwrap_or_default();
        let named = std::env::var_os("PWD").map(PathBuf::from);
        named.filter(|named| named.canonicalize().is_ok_and(|it| it == real)).unwrap_or(real)
    };
    server::serve(streams, store, Workplace::new(folder.map_or_else(here, Path::to_owned)))
}

/// 32 hexadecimal digits.
fn random_name() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex::encode(bytes))
}

/// No lock of the agent guards anything that a panic could leave half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
