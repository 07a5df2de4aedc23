//! The actions that run commands and reach jobs.

mod async_status;
mod library;
mod raw;
mod script;

pub(crate) use async_status::job_status;
pub(crate) use library::run_library_module;

use super::Action;

pub(super) const ACTIONS: &[Action] = &[
    Action::new("async_status", |step| Box::pin(async_status::run(step))),
    Action::new("raw", |step| Box::pin(raw::run(step))),
    Action::new("script", |step| Box::pin(script::run(step))),
];
