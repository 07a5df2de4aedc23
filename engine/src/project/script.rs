//! The user's programs that print an inventory or a password.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use dsl::diagnostic::{Diagnostic, Result};
use rustix::fs::{Access, access};

use super::disk::read_bounded;

/// On a Windows drive every file is executable, so the first bytes must agree.
pub(super) fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && access(path, Access::EXEC_OK).is_ok()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(
            start,
            [b'#', b'!', ..] | [0x7f, b'E', b'L', b'F'] | [0xcf | 0xca, 0xfa | 0xfe, ..]
        )
}

/// The program keeps the terminal, since it may have to ask for a passphrase.
pub(super) fn run(path: &Path, arguments: &[&str], stderr: Stdio) -> Result<Output> {
    let arguments = arguments.iter().copied().map(pycompat::codec::to_os);
    let child = Command::new(path).args(arguments).stdout(Stdio::piped()).stderr(stderr).spawn();
    child.and_then(collect).map_err(|error| {
        let failure = Diagnostic::new(format!("Cannot run {}: {error}", path.display()));
        match error.kind() {
            io::ErrorKind::NotFound => failure.with_help(
                "the interpreter on its first line is missing, or that line ends in CRLF",
            ),
            _ => failure,
        }
    })
}

fn collect(mut child: Child) -> io::Result<Output> {
    fn drain(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
        pipe.map_or(Ok(Vec::new()), |pipe| read_bounded(pipe, 0))
    }
    let stderr = child.stderr.take();
    let stderr = std::thread::spawn(|| drain(stderr));
    let stdout = drain(child.stdout.take()).inspect_err(|_| _ = child.kill());
    let (status, stdout) = (child.wait()?, stdout?);
    Ok(Output { status, stdout, stderr: stderr.join().unwrap_or(Ok(Vec::new()))? })
}
