//! The lookups `pipe` and `lines`, which run a shell command on the controller.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Output, Stdio};

use dsl::template::{Outside, Recorder, Result, deadline, limits};
use dsl::value::Value;
use pycompat::codec;

use super::request::Request;
use super::search::playbook_dir;
use crate::blocking;

/// As much of a command's error output as is repeated.
const MAX_COMPLAINT: u64 = 4096;
/// In the environment of all that a command starts, which tells them from every other process.
const MARK: &str = "UNDERSTUDY_LOOKUP";

pub fn pipe(request: &Request) -> Result<Vec<Value>> {
    let text = |command| {
        let output = output_of(request, command)?;
        Ok(output.trim_end_matches(pycompat::text::is_space).into())
    };
    request.terms.iter().map(text).collect()
}

pub fn lines(request: &Request) -> Result<Vec<Value>> {
    let mut lines = Vec::new();
    for command in request.terms {
        add_lines(&mut lines, &output_of(request, command)?)?;
    }
    Ok(lines)
}

/// Python's `bytes.splitlines`, which knows fewer line ends than that of strings.
pub fn add_lines(lines: &mut Vec<Value>, text: &str) -> Result<()> {
    for line in text.replace("\r\n", "\n").split_terminator(['\n', '\r']) {
        lines.push(line.into());
        limits::check_items(lines.len())?;
    }
    Ok(())
}

fn output_of(request: &Request, command: &Value) -> Result<String> {
    Recorder::reach(Outside::Process)?;
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(codec::to_os(&command.to_string()));
    shell.current_dir(playbook_dir(request.renderer));
    let label = format!("lookup_plugin.{}({command})", super::short_name(request.name));
    let Output { status, stdout, stderr } =
        blocking(|| run(shell)).map_err(|cause| format!("{label} failed: {cause}"))?;
    limits::check_text(stdout.len())?;
    let code = status.code().or(status.signal().map(|signal| -signal)).unwrap_or(-1);
    match (code, codec::from_vec(stderr).trim()) {
        (0, "") => {}
        (0, complaint) => request.renderer.warn(complaint),
        (code, "") => return Err(format!("{label} returned {code}").into()),
        (code, complaint) => return Err(format!("{label} returned {code}: {complaint}").into()),
    }
    Ok(codec::from_vec(stdout))
}

/// The command stays in our process group, so that it can ask for a passphrase on the terminal
/// and Ctrl-C reaches it. Its errors go to a file, which unlike a second pipe cannot fill up.
fn run(mut command: Command) -> io::Result<Output> {
    let errors = tempfile::tempfile()?;
    let token =
        format!("{:016x}", getrandom::u64().map_err(|it| io::Error::other(it.to_string()))?);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
    let child = command.env(MARK, &token).spawn()?;
    let pid = child.id().cast_signed();
    deadline::detached(move || collect(child, errors)).unwrap_or_else(|overdue| {
        machine::processes::stop_marked(pid, Some(&format!("{MARK}={token}")));
        Err(io::Error::other(overdue))
    })
}

fn collect(mut child: Child, mut errors: File) -> io::Result<Output> {
    let mut output = Vec::new();
    let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let read = stdout.take(limits::MAX_TEXT as u64 + 1).read_to_end(&mut output);
    if read.is_err() || output.len() > limits::MAX_TEXT {
        child.kill()?;
    }
    let status = child.wait()?;
    read?;

    let mut complaint = Vec::new();
    errors.rewind()?;
    errors.take(MAX_COMPLAINT).read_to_end(&mut complaint)?;
    Ok(Output { status, stdout: output, stderr: complaint })
}
