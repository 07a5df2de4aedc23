//! The host's side of the bridge: Python modules, and the few things that action plugins ask for.

mod cache;
mod interpreter;
mod output;
mod primitives;

use pycompat::codec;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::context::Context;
use crate::module::{Object, Result, Stop};
pub(crate) use interpreter::stop_idle;
pub(crate) use output::{flatten_messages, read_result};

/// In Ansible's order. The first that the host has is used.
pub const INTERPRETERS: [&str; 8] = [
    "python3.13",
    "python3.12",
    "python3.11",
    "python3.10",
    "python3.9",
    "python3.8",
    "/usr/bin/python3",
    "python3",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Runs the module in the zip archive that is attached.
    Module {
        /// A path, or a shell command.
        interpreter: String,
        payload: Payload,
    },
    /// Gives the `path` of the first of these programs that the host has, or none.
    Discover { candidates: Vec<String> },
    /// Gives `rc`, `stdout` and `stderr`. An attachment is the command's input.
    Shell { command: String },
    /// Writes the attachment to a file.
    Put { path: String },
    /// Sends a file back.
    Fetch { path: String },
}

/// What there is to know about an archive of one module and its `module_utils`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Payload {
    /// The name under which the module is imported.
    pub import_name: String,
    /// Payloads that agree on this have the same `basic`, and so can share a warm interpreter.
    pub foundation: String,
    /// How ansible-core 2.19 encodes arguments and results.
    pub profile: Option<String>,
}

pub(crate) fn run(context: &Context, request: &Request) -> Object {
    let outcome = match request {
        Request::Module { interpreter, payload } => run_module(context, interpreter, payload),
        Request::Discover { candidates } => Ok(primitives::discover(context, candidates)),
        Request::Shell { command } => primitives::shell(context, command),
        Request::Put { path } => primitives::put(context, path),
        Request::Fetch { path } => primitives::fetch(context, path),
    };
    let mut result = outcome.unwrap_or_else(|stop| match stop {
        Stop::Failed { message, keys } => output::failure(message, keys),
        Stop::Declined { reason } => output::failure(reason, Object::new()),
    });
    output::add_warnings(&mut result, context.take_warnings());
    result
}

fn run_module(context: &Context, interpreter: &str, payload: &Payload) -> Result<Object> {
    let cached = cache::find_or_fetch(context)?;
    let task = json!({
        "folder": codec::from_os(&cached.folder),
        "archive": cached.archive.as_ref().map(|archive| codec::from_os(archive.path())),
        "directory": codec::from_os(std::env::current_dir().unwrap_or_default()),
        "name": payload.import_name,
        "profile": payload.profile,
        "as_2_18": context.is_2_18(),
        "arguments": pycompat::json::dumps(&json!({ "ANSIBLE_MODULE_ARGS": context.invocation.arguments })),
    });
    let output = interpreter::run(context, interpreter, &payload.foundation, &task)?;
    let mut result = read_result(context, &output);
    if output.rc == 127 && output.stdout.is_empty() && output.stderr.contains("not found") {
        let message = format!(
            "The module interpreter '{interpreter}' was not found. Set ansible_python_interpreter."
        );
        result.insert("msg".into(), message.into());
    }
    Ok(result)
}
