//! What the strategy hands to a worker, and what it gets back.

use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::model::{Graph, Guard, PlayVariables, Task};
use dsl::value::Map;
use dsl::variables::World;

use crate::Effect;
use crate::events::{Report, Site};

/// One task for one host, with a snapshot of all that its variables can tell.
#[derive(Clone)]
pub struct Dispatch {
    pub site: Site,
    pub host: HostId,
    pub task: Arc<Task>,
    pub world: World,
    pub play: Arc<PlayVariables>,
}

/// What a host's task is a part of.
pub struct Course<'a> {
    pub play: &'a Graph,
    pub guard: Option<Guard>,
    pub handler: Option<Arc<Task>>,
}

/// The one answer to a [`Dispatch`].
#[derive(Clone, Debug)]
pub struct Outcome {
    /// What the user may see of it.
    pub report: Report,
    /// What `register` gets, secrets and all.
    pub result: Arc<Map>,
    pub effects: Vec<Effect>,
}
