//! Stand-ins for the programs that cannot work on a stage, such as those that start services. Each
//! is a symlink to a copy of the agent, so a module, a command and a package's script all meet it.

mod systemctl;
mod unit;

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use native::stage::{self, WINGS};
use pycompat::{codec, shlex};
use wire::stage::{Prediction, Verb};

/// Debian's packages ask this program before they touch a service.
const POLICY: &str = "/usr/sbin/policy-rc.d";
const FORBIDDEN_BY_POLICY: i32 = 101;

fn stand_in_program() -> PathBuf {
    Path::new(WINGS).join("stand-in")
}

fn real(program: &str) -> PathBuf {
    Path::new(WINGS).join(program)
}

pub fn is_prop(path: &Path) -> bool {
    path.read_link().is_ok_and(|target| target == stand_in_program())
}

/// Also after a task, which may have installed or upgraded one of the programs.
pub fn place() -> io::Result<()> {
    replace("chattr")?;
    if Path::new("/run/systemd/system").exists() {
        replace("systemctl")
    } else if Path::new("/usr/sbin/invoke-rc.d").exists() && fs::symlink_metadata(POLICY).is_err() {
        link(Path::new(POLICY))
    } else {
        Ok(())
    }
}

/// Keeps the real program for the stand-in to use. A link to BusyBox is left alone.
fn replace(name: &str) -> io::Result<()> {
    let mut places = ["/usr/bin", "/bin"].into_iter().map(|folder| Path::new(folder).join(name));
    let Some(path) = places.find(|path| path.is_file() && !path.is_symlink()) else {
        return Ok(());
    };
    fs::copy(&path, real(name))?;
    fs::remove_file(&path)?;
    link(&path)
}

fn link(path: &Path) -> io::Result<()> {
    if !stand_in_program().exists() {
        fs::copy(native::own_program::path(), stand_in_program())?;
        fs::set_permissions(stand_in_program(), Permissions::from_mode(0o755))?;
    }
    symlink(stand_in_program(), path)
}

/// A Python module gives a backup the flags of its original. On ext4 those include `e`, which only
/// says how the disk stores a file, and which a file in memory cannot take.
fn chattr(words: &[String]) -> io::Result<i32> {
    let is_flags = |word: &&String| word.starts_with(['=', '+']);
    if words.first().is_some_and(|flags| is_flags(&flags) && &flags[1..] == "e") {
        return Ok(0);
    }
    let words = words.iter().map(|word| match is_flags(&word) {
        true => codec::to_os(&word.replace('e', "")),
        false => codec::to_os(word),
    });
    Err(Command::new(real("chattr")).args(words).exec())
}

/// Does the work of the program whose name this process was started under.
pub fn stand_in(arguments: &[OsString]) -> io::Result<i32> {
    let called = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let name = codec::from_os(called.file_name().unwrap_or_default());
    let words: Vec<_> = arguments.iter().map(codec::from_os).collect();
    match name.as_str() {
        "chattr" => chattr(&words),
        "systemctl" => systemctl::run(&words),
        "policy-rc.d" => {
            let operands: Vec<_> = words.iter().filter(|word| !word.starts_with('-')).collect();
            if let [service, action, ..] = operands[..]
                && let Some(verb) = Verb::named(action.trim_start_matches("force-"))
            {
                let _ = stage::tell_script(service, verb);
            }
            Ok(FORBIDDEN_BY_POLICY)
        }
        "runlevel" => Err(Command::new(real("systemctl")).arg0(name).args(arguments).exec()),
        // Links to systemctl, such as reboot and shutdown.
        _ => {
            let line = shlex::join([&name].into_iter().chain(&words));
            stage::predict(Prediction::Other(format!("run {line}")));
            Ok(0)
        }
    }
}
