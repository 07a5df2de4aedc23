//! Answers for the finished part of a run, in a walk of the playbook that touches no host.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use dsl::graph::NodeId;
use dsl::value::Text;

use super::Journal;
use super::format::{Reason, StepId};
use super::identity::Kind;
use super::outcome::silent;
use super::walk::Walk;
use crate::events::{Consequence, Status};
use crate::strategy::Course;
use crate::worker::{Dispatch, Outcome};

pub(crate) struct Rehearsal<'a> {
    journal: &'a mut Journal,
    walk: Walk,
    /// For each host that has begun, the steps that it must yet come to. They may not be edited.
    settled: HashMap<Text, VecDeque<StepId>>,
    /// The steps that each host has taken in each block of this batch.
    taken: HashMap<(NodeId, Text), Vec<StepId>>,
    undone: Vec<StepId>,
}

impl<'a> Rehearsal<'a> {
    pub(super) fn new(journal: &'a mut Journal) -> Self {
        let (settled, taken, undone) = Default::default();
        Self { walk: journal.walk.clone(), journal, settled, taken, undone }
    }

    pub fn enter_batch(&mut self, hosts: Vec<String>) {
        self.walk.batch = hosts;
        self.taken.clear();
    }

    /// Whether any host has a finished step left.
    pub fn has_work(&self) -> bool {
        let is_left =
            |host: &String| self.settled.get(host.as_str()).is_none_or(|it| !it.is_empty());
        self.journal.history.paths.keys().any(is_left)
    }

    /// A host leaves the rehearsal where the part that may not change ends for it. The error
    /// describes the task that the host had finished in this one's place.
    pub fn answer(&mut self, dispatch: &Dispatch, course: &Course) -> Result<Outcome, String> {
        let (site, now) = (&dispatch.site, self.journal.judge.mark(dispatch).identity);
        let blank = |status| silent(site, status, Arc::default(), Vec::new());
        let next = self.settled_for(&site.host).front().copied();
        let Journal { history, judge, .. } = &mut *self.journal;
        let id = self.walk.take(history, &now, &site.host);
        let taken =
            course.guard.map(|it| self.taken.entry((it.block, site.host.clone())).or_default());
        let step = id.map(|id| &history.steps[id]);
        if let Some((taken, step)) = taken.zip(step) {
            taken.extend(id);
            // Format 1 knew nothing of blocks.
            if step.guard.is_none() && step.done().is_none() && step.reason == Some(Reason::Failed)
            {
                self.undone.append(taken);
            }
        }
        let away = blank(Status::Unreachable(Consequence::Fatal));
        let Some(expected) = next else {
            return Ok(step
                .and_then(|it| it.done())
                .filter(|_| now.kind == Kind::Shared)
                .map_or(away, |it| it.outcome(site)));
        };
        let step = match (now.kind, step) {
            (Kind::Own, Some(step)) if id == next && step.task.is_same(&now) => {
                self.settled.get_mut(&site.host).map(VecDeque::pop_front);
                step
            }
            (Kind::Shared | Kind::Gathering, Some(step)) => step,
            (Kind::Gathering, None) => return Ok(blank(Status::Ok)),
            _ => return Err(history.steps[expected].task.describe()),
        };
        if let Some(guard) = step.guard.filter(|guard| !guard.is_cleanup && step.acted.is_some())
            && self.walk.has_cleanup_ahead(history, guard.block, &site.host)
            && judge.objection(history, step, dispatch, &self.walk.batch).is_some()
        {
            self.undone
                .extend(history.steps_in(guard.block, (!step.is_shared()).then_some(&site.host)));
        }
        Ok(step.done().map_or(away, |done| done.outcome(site)))
    }

    /// A finished task that this host has not come to.
    pub fn missed(&self, host: &str) -> Option<String> {
        Some(self.journal.history.steps[*self.settled.get(host)?.front()?].task.describe())
    }

    /// Has the blocks run from their start in which a task must run again before a finished
    /// `rescue` or `always`.
    pub fn conclude(self) {
        self.journal.judge.forget_task();
        self.journal.undone = self.undone;
    }

    fn settled_for(&mut self, host: &Text) -> &VecDeque<StepId> {
        let (history, walk) = (&self.journal.history, &self.walk);
        self.settled.entry(host.clone()).or_insert_with(|| {
            let path = history.paths.get(host.as_str());
            let walked = path.into_iter().flat_map(|path| &path.steps[..path.walked]);
            walked
                .map(|id| (*id, &history.steps[*id]))
                .take_while(|(_, step)| step.done().is_some() && !walk.is_stop(&step.task))
                .filter_map(|(id, step)| (step.task.kind == Kind::Own).then_some(id))
                .collect()
        })
    }
}
