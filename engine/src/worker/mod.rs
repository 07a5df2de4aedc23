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
mod verdict;

use std::pin::pin;
use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::model::{PlayVariables, Task};
use dsl::template::deadline;
use dsl::value::Map;
use dsl::variables::World;

pub(crate) use arguments::module_defaults;
pub(crate) use pool::Pool;
use prepare::Pass;
pub(crate) use prepare::time_limit;
use verdict::Verdict;

use crate::actions::Effect;
use crate::events::{Part, Report, Site};
use crate::services::Services;

/// One task for one host, with a snapshot of all that its variables can tell.
#[derive(Clone)]
pub(crate) struct Dispatch {
    pub site: Site,
    pub host: HostId,
    pub task: Arc<Task>,
    pub world: World,
    pub play: Arc<PlayVariables>,
}

/// The one answer to a [`Dispatch`].
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    /// What the user may see of it.
    pub report: Report,
    /// What `register` gets, secrets and all.
    pub result: Arc<Map>,
    pub effects: Vec<Effect>,
}

async fn work(services: &Arc<Services>, dispatch: &Dispatch) -> Outcome {
    let verdict = match Pass::new(services, dispatch, dispatch.world.clone(), Map::default()) {
        Err(fault) => Verdict::unprepared(dispatch, fault),
        Ok(pass) => match &dispatch.task.looping {
            Some(looping) => {
                return deadline::over(pass.time_limit, pin!(looping::run(pass, looping))).await;
            }
            None => pass.run().await,
        },
    };
    verdict.into_outcome(&dispatch.site, Part::Whole)
}
