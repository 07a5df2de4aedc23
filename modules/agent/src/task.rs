//! Runs one task, for the server and for a job alike.

use native::context::Context;
use wire::module::Reply;

use crate::{python, stage};

pub fn run(context: &Context) -> Reply {
    if native::stage::is_set() { stage::task::run(context, run_here) } else { run_here(context) }
}

fn run_here(context: &Context) -> Reply {
    match &context.invocation.python {
        Some(request) => Reply::Result(python::run(context, request)),
        None => native::run(context),
    }
}
