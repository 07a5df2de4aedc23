//! The host's side of the bridge: Python modules, and the few things that action plugins ask for.

mod cache;
mod interpreter;
mod primitives;

pub(crate) use interpreter::stop_idle;
use native::context::Context;
use native::printed;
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
    let cached = cache::find_or_fetch(context)?;
    let task = json!({
        "folder": codec::from_os(&cached.folder),
        "archive": cached.archive.as_ref().map(|archive| codec::from_os(archive.path())),
        "directory": codec::from_os(std::env::current_dir().unwrap_or_default()),
        "name": payload.import_name,
        "profile": payload.profile,
        "uses_loader": context.behaviours().serialization_profiles,
        "arguments": pycompat::json::dumps(&json!({ "ANSIBLE_MODULE_ARGS": context.invocation.arguments })),
    });
    let output = interpreter::run(context, interpreter, &payload.foundation, &task)?;
    Ok(printed::read_result(context, &output))
}
