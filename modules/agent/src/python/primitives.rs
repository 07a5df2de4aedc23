//! What an action plugin expects of a connection: commands, and files in both directions.

use std::fs::File;
use std::io::{self, Read};

use native::context::Context;
use native::process::{Command, which};
use pycompat::codec;
use wire::module::{Object, OrFail, Outcome, Result};

pub(super) fn discover(context: &Context, candidates: &[String]) -> Object {
    let found = candidates.iter().find_map(|name| which(context, name));
    Outcome::default().with("path", found.map(codec::from_os)).keys
}

pub(super) fn shell(context: &Context, line: &str) -> Result<Object> {
    let mut command = Command::new(context, "/bin/sh").args(["-c", line]);
    if !context.invocation.attachments.is_empty() {
        let mut input = Vec::new();
        let read = context.open_attachment(0).and_then(|mut source| source.read_to_end(&mut input));
        read.or_fail(|| "cannot get the command's input")?;
        command = command.stdin(input);
    }
    let output = command.run()?;
    let outcome = Outcome::default().with("rc", output.rc);
    Ok(outcome.with("stdout", output.stdout).with("stderr", output.stderr).keys)
}

pub(super) fn put(context: &Context, path: &str) -> Result<Object> {
    let write =
        || io::copy(&mut context.open_attachment(0)?, &mut File::create(codec::to_path(path))?);
    write().map(|_| Object::new()).or_fail(|| format!("cannot write {path}"))
}

pub(super) fn fetch(context: &Context, path: &str) -> Result<Object> {
    let sent = File::open(codec::to_path(path)).and_then(|file| context.send(file));
    sent.map(|()| Object::new()).or_fail(|| format!("cannot read {path}"))
}
