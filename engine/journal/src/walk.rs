//! Pairs the tasks that a resumed run comes to with the steps of its history.

use std::collections::{HashMap, HashSet, VecDeque};

use dsl::model::Graph;
use engine_core::lock;

use super::census::Census;
use super::format::{Reason, StepId};
use super::history::{History, State, Step};
use super::identity::{Identity, Kind};

/// The steps that have not been come to yet.
#[derive(Clone, Default)]
pub(super) struct Walk {
    own: HashMap<String, VecDeque<StepId>>,
    shared: VecDeque<StepId>,
    /// The fingerprints of the tasks at which hosts stopped. From there on the playbook may change.
    stops: HashSet<u64>,
    pub batch: Vec<String>,
    pub census: Census,
}

impl Walk {
    pub fn new(history: &History) -> Self {
        let own =
            history.paths.iter().map(|(host, path)| (host.clone(), path.steps.clone().into()));
        let is_stop = |step: &&Step| match step.state {
            State::UnderWay => true,
            State::Void => step.reason != Some(Reason::TypedPassword),
            State::Done(_) => false,
        };
        Self {
            own: own.collect(),
            shared: (0..history.steps.len()).filter(|id| history.steps[*id].is_shared()).collect(),
            stops: history.steps.iter().filter(is_stop).map(|step| step.task.fingerprint).collect(),
            batch: Vec::new(),
            census: Census::default(),
        }
    }

    pub fn enter_batch(&mut self, hosts: Vec<String>) {
        self.batch = hosts;
        self.census.enter_batch();
    }

    pub fn is_stop(&self, task: &Identity) -> bool {
        self.stops.contains(&task.fingerprint)
    }

    /// The next of each host's own.
    pub fn next_steps(&self) -> impl Iterator<Item = StepId> {
        self.own.values().filter_map(|queue| queue.front().copied())
    }

    /// The step of this task, or of the one that it was before an edit.
    pub fn take(
        &mut self,
        history: &History,
        now: &Identity,
        host: &str,
        play: &Graph,
    ) -> Option<StepId> {
        if history.steps.is_empty() {
            return None;
        }
        self.census.catch_up(play);
        let Self { own, shared, stops, batch, census } = self;
        let is_for_batch = |step: &Step| match &step.batch {
            Some(then) => batch.iter().any(|host| then.contains(host)),
            None => !step.is_shared() || batch.contains(&step.host),
        };
        // A step whose task is still there waits for that, whatever now stands in front of it.
        let is_orphan = |then: &Identity| {
            let is_twin = |step: &&Step| step.task.is_same(then) && is_for_batch(step);
            let twins = history.steps.iter().filter(|it| it.is_shared() || it.host == host);
            census.in_play(then) == 0 || census.in_play(then) < twins.filter(is_twin).count()
        };
        let was_edited = |then: &Identity| match now.name {
            Some(_) => then.name == now.name && then.kind == now.kind && is_orphan(then),
            None if then.name.is_some() || then.action != now.action => false,
            None if stops.contains(&then.fingerprint) => is_orphan(then),
            None => then.place == now.place && census.lacks(then),
        };
        let queue = if now.kind == Kind::Shared { Some(shared) } else { own.get_mut(host) };
        let found = queue.and_then(|queue| {
            let steps = queue.iter().map(|id| &history.steps[*id]).enumerate();
            let steps = steps.filter(|(_, step)| is_for_batch(step));
            let mut tasks = steps.map(|(index, step)| (index, &step.task));
            // With no name to go by, a task must have kept its place among the others.
            let mut within_reach = tasks
                .clone()
                .take_while(|(_, then)| now.name.is_some() || !census.precedes(now, then));
            let same = tasks.find(|(_, then)| then.is_same(now));
            let (index, _) = same.or_else(|| within_reach.find(|(_, then)| was_edited(then)))?;
            queue.remove(index)
        });
        // Format 1 does not say what the task that was under way was.
        let is_unnamed = |id: &mut StepId| history.steps[*id].task.action.is_empty();
        found.or_else(|| own.get_mut(host)?.pop_front_if(is_unnamed))
    }

    /// The step of this task that a host of the batch has yet to come to.
    pub fn step_of_another_host<'a>(
        &self,
        history: &'a History,
        task: &Identity,
    ) -> Option<&'a Step> {
        let ahead = self.batch.iter().filter_map(|host| self.own.get(host)).flatten();
        ahead.map(|id| &history.steps[*id]).find(|step| step.task.is_same(task))
    }

    /// Whether a `rescue` or an `always` may have run since the point that the host has got to. A
    /// task that runs again before it would run without what the block's earlier tasks had set up.
    pub fn has_cleanup_ahead(&self, history: &History, block: StepId, host: &str) -> bool {
        let ahead = self.own.get(host).into_iter().flatten().chain(&self.shared);
        let is_recorded = ahead.filter(|id| history.steps[**id].cleans_up(block)).any(|id| {
            match history.steps[*id].state {
                State::Done(_) => true,
                // One that was stopped before it sent anything has undone nothing.
                State::UnderWay => lock(&history.requests).next_number(*id) > 0,
                State::Void => false,
            }
        });
        is_recorded || history.has_gap_after(block, host)
    }
}
