//! Background jobs: their supervisors, their records, and the requests that reach them.

mod request;

use std::sync::atomic::AtomicBool;

pub use request::{Answer, Request};

use crate::context::Caller;

/// Serves one request. Output goes to `caller`, and waits end once `cancelled` is set.
pub fn handle(_: Request, _: &dyn Caller, _: &AtomicBool) -> Answer {
    Answer::Failed("this agent runs no jobs".into())
}

/// Makes this process the supervisor of the job that its standard input describes.
pub fn supervise() {}
