//! The host's side of the bridge: Python modules, and the few things that action plugins ask for.

mod cache;
mod interpreter;
mod primitives;
mod script;

pub(crate) use interpreter::stop_idle;
use native::context::Context;
use native::printed;
use native::process::Output;
use pycompat::codec;
use serde_json::json;
use wire::module::{Object, Result, Stop};
use wire::python::{Payload, Request};

pub(crate) fn run(context: &Context, request: &Request) -> Object {
    let outcome = match request {
        Request::Module { interpreter, payload } => run_module(context, interpreter, payload),
        Request::Discover { candidates } => Ok(primitives::discover(context, candidates)),
        Request::Shell { command } => primitives::shell(context, command),
        Request::Put { path } => primitives::put(context, path),
        Request::Fetch { path } => primitives::fetch(context, path),
    };
    let mut result = outcome.unwrap_or_else(|stop| match stop {
        Stop::Failed { message, keys } => printed::failure(message, keys),
        Stop::Declined { reason } => printed::failure(reason, Object::new()),
    });
    printed::add_warnings(&mut result, context.take_warnings());
    result
}

fn run_module(context: &Context, interpreter: &str, payload: &Payload) -> Result<Object> {
    let arguments =
        pycompat::json::dumps(&json!({ "ANSIBLE_MODULE_ARGS": context.invocation.arguments }));
    let mut output = None;
    if let Some(name) = &payload.import_name {
        let cached = cache::find_or_fetch(context)?;
        let task = json!({
            "folder": codec::from_os(&cached.folder),
            "archive": cached.archive.as_ref().map(|archive| codec::from_os(archive.path())),
            "directory": codec::from_os(std::env::current_dir().unwrap_or_default()),
            "name": name,
            "profile": payload.profile,
            "uses_loader": context.behaviours().serialization_profiles,
            "arguments": arguments,
            "secrets": context.invocation.secrets,
            "open_files": context.invocation.open_files,
        });
        output = interpreter::run(context, interpreter, &payload.foundation, &task)?;
    }
    let output = output.map_or_else(|| script::run(context, interpreter, &arguments), Ok)?;
    Ok(printed::read_result(context, &output))
}

fn unless_missing(interpreter: &str, output: Output) -> Result<Output> {
    /// The exit code of a shell that cannot find a program.
    const NOT_FOUND: i32 = 127;
    if output.rc != NOT_FOUND || !output.stdout.is_empty() {
        return Ok(output);
    }
    let message = format!(
        "The module interpreter '{interpreter}' was not found. Set ansible_python_interpreter."
    );
    Err(Stop::failed(message)
        .with("rc", NOT_FOUND)
        .with("module_stdout", "")
        .with("module_stderr", output.stderr))
}
