//! Runs a module as Ansible would, from its own script in a new interpreter. That serves a Python
//! that is too old to be kept warm, and a release that is too new.

use std::io;

use native::context::Context;
use native::process::{Command, Output};
use wire::module::{OrFail, Result};
use wire::python::ARGUMENTS_MARK;

/// `arguments` is JSON in ASCII, so quoting it as JSON again gives a string for any Python.
pub(super) fn run(context: &Context, interpreter: &str, arguments: &str) -> Result<Output> {
    let script = context.open_attachment(1).and_then(io::read_to_string);
    let script = script.or_fail(|| "cannot get the module's script")?;
    let script = script.replacen(ARGUMENTS_MARK, &pycompat::json::dumps(&arguments.into()), 1);
    let command = Command::new(context, "/bin/sh").args(["-c", interpreter]).stdin(script);
    super::unless_missing(interpreter, command.run()?)
}
