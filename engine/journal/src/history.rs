//! What the earlier sittings of a run have done.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use dsl::value::{Map, Text};
use engine_core::events::Site;
use engine_core::{Effect, Outcome, lock};
use itertools::Itertools;

use super::format::{Chooser, Guard, Reason, StepId};
use super::identity::{Identity, Kind};
use super::inputs::Sources;
use super::outcome::{Verdict, silent};
use super::requests::Requests;

#[derive(Default)]
pub(super) struct History {
    pub steps: Vec<Step>,
    /// Workers claim and settle them.
    pub requests: Arc<Mutex<Requests>>,
    pub paths: HashMap<String, Path>,
    pub keepsakes: HashMap<String, Vec<u8>>,
    pub choosers: Vec<Chooser>,
    pub cached_facts: HashMap<String, Map>,
    /// The present one. They count from 1, and from 0 in format 1.
    pub sitting: usize,
    /// The last sitting in which tasks may have run of which the journal knows nothing.
    pub gap: Option<usize>,
}

/// One host's own steps, in the order of the playbook.
#[derive(Default)]
pub(super) struct Path {
    pub steps: Vec<StepId>,
    /// How many of them its latest sitting came to.
    pub walked: usize,
}

pub(super) struct Step {
    pub host: String,
    pub task: Arc<Identity>,
    /// The hosts for which a shared step ran. Format 1 did not say.
    pub batch: Option<Arc<HashSet<String>>>,
    pub guard: Option<Guard>,
    pub state: State,
    /// Why its latest go, or the one that it is due, is not its first.
    pub reason: Option<Reason>,
    /// The last sitting in which it sent something that may have changed a host.
    pub acted: Option<usize>,
    /// The sitting of its latest go.
    pub sitting: usize,
    pub change: Option<HostChange>,
}

/// The latest change that a step has made to its host. A later go finds that work done, and must
/// still report it, or its handlers would never run.
#[derive(Clone)]
pub(super) struct HostChange {
    pub sitting: usize,
    pub notified: Vec<Text>,
}

pub(super) enum State {
    UnderWay,
    Done(Done),
    /// It is to be done again.
    Void,
}

pub(super) struct Done {
    pub verdict: Verdict,
    pub result: Arc<Map>,
    pub effects: Vec<Effect>,
    /// Format 1 has none.
    pub inputs: Option<Inputs>,
}

pub(super) struct Inputs {
    pub sources: Arc<Sources>,
    pub digest: u128,
}

impl Step {
    pub fn done(&self) -> Option<&Done> {
        if let State::Done(done) = &self.state { Some(done) } else { None }
    }

    pub fn sources(&self) -> Option<&Sources> {
        Some(&self.done()?.inputs.as_ref()?.sources)
    }

    /// Whether it sent something that only a new render can show to be the same.
    pub fn is_unproven(&self) -> bool {
        self.acted.is_some() && self.sources().is_some_and(|it| it.has_reached_out)
    }

    pub fn is_shared(&self) -> bool {
        self.task.kind == Kind::Shared
    }

    pub fn is_in(&self, block: StepId) -> bool {
        self.guard.is_some_and(|guard| guard.block == block)
    }

    pub fn cleans_up(&self, block: StepId) -> bool {
        self.guard.is_some_and(|guard| guard.block == block && guard.is_cleanup)
    }
}

impl Done {
    pub fn outcome(&self, site: &Site) -> Outcome {
        silent(site, self.verdict.status(), self.result.clone(), self.effects.clone())
    }
}

impl History {
    pub fn void(&mut self, step: StepId, reason: Reason) {
        if let Some(it) = self.steps.get_mut(step) {
            (it.state, it.reason) = (State::Void, Some(reason));
            it.change.take_if(|_| reason == Reason::OtherHosts);
            lock(&self.requests).void(step);
        }
    }

    /// The steps of a block that must be taken again with this host's. One that is shared is every
    /// host's, so with that the block starts again for all.
    pub fn steps_in(&self, block: StepId, host: &str) -> Vec<StepId> {
        let is_for_all = self.steps.iter().any(|step| step.is_in(block) && step.is_shared());
        let is_due = |step: &Step| step.is_in(block) && (is_for_all || step.host == host);
        self.steps.iter().positions(is_due).collect()
    }

    /// Whether the block's `rescue` or `always` may have run, with no record, after a finished step.
    pub fn has_gap_after(&self, block: StepId, host: &str) -> bool {
        let Some(gap) = self.gap else { return false };
        let mut steps = self.steps_in(block, host).into_iter().map(|id| &self.steps[id]);
        steps.any(|step| step.done().is_some() && step.acted.is_some_and(|acted| acted < gap))
    }

    pub fn done(&self) -> impl Iterator<Item = &Done> {
        self.steps.iter().filter_map(Step::done)
    }
}
