//! Workers: each takes one task on one host through its stages, and answers exactly once.
//!
//! The stages are [`looping`], then for each item [`prepare`] (condition and rendering) and
//! [`attempt`] (execution, retries and judging). Each ends in a [`verdict`].

mod arguments;
mod attempt;
mod host_result;
mod looping;
mod pipeline;
mod pool;
mod prepare;
mod progress;
mod scout;
mod services;
mod trial;
mod verdict;

use std::pin::pin;

use dsl::template::deadline;
use dsl::value::Map;
use engine_core::events::Part;
use engine_core::{Dispatch, Outcome};

pub use pool::Pool;
use prepare::Pass;
pub use scout::{Prospect, Scout};
pub use services::{Services, TaskDefaults};
use verdict::Verdict;

async fn work(services: &Services, dispatch: &Dispatch) -> Outcome {
    let verdict = match Pass::new(services, dispatch, dispatch.world.clone(), Map::default()) {
        Err(fault) => Verdict::unprepared(dispatch, fault),
        Ok(pass) => match &dispatch.task.looping {
            Some(looping) => {
                return deadline::over(pass.time_limit, pin!(looping::run(pass, looping))).await;
            }
            None => pass.project(pass.run().await),
        },
    };
    verdict.into_outcome(&dispatch.site, Part::Whole)
}
