//! The actions that run commands and reach jobs.

mod raw;
mod script;

use super::{Action, Run};

pub(super) const ACTIONS: &[Action] = &[
    Action::new("async_status", Run::OnHost(|step, host| Box::pin(host.job_status(&step.args)))),
    on_host!("raw", raw::run),
    on_host!("script", script::run),
];
