//! The actions that run commands and reach jobs.

mod raw;
mod script;

use dsl::value::Map;
use engine_core::Result;

use super::Action;
use crate::executor::Executor;
use crate::step::Step;

pub(super) const ACTIONS: &[Action] = &[
    on_host!("async_status", async_status, [WatchesJob]),
    on_host!("raw", raw::run, [RunsCommand, NeedsLine]),
    on_host!("script", script::run, [NeedsLine]),
];

async fn async_status(step: &Step, host: &Executor<'_>) -> Result<Map> {
    host.job_status(&step.args).await
}
