//! Runs one task, for the server and for a job alike.

use native::context::Context;
use wire::module::Reply;

use crate::python;

pub fn run(context: &Context) -> Reply {
    match &context.invocation.python {
        Some(request) => Reply::Result(python::run(context, request)),
        None => native::run(context),
    }
}
