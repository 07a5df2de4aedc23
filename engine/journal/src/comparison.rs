//! Answers for the finished part of a run, in a walk of the playbook that touches no host.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use dsl::model::NodeId;
use dsl::value::Text;
use engine_core::events::{Consequence, Status};
use engine_core::{Course, Dispatch, Outcome};

use super::Journal;
use super::format::{Extent, Reason, StepId};
use super::history::History;
use super::identity::{Identity, Kind};
use super::outcome::silent;
use super::walk::Walk;

pub struct Comparison<'a> {
    journal: &'a mut Journal,
    walk: Walk,
    /// For each host that has begun, the steps that it must yet come to. They may not be edited.
    settled: HashMap<Text, VecDeque<StepId>>,
    /// The steps that each host has taken in each block of this batch.
    taken: HashMap<(NodeId, Text), Vec<StepId>>,
    undone: Vec<StepId>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(journal: &'a mut Journal) -> Self {
        let (settled, taken, undone) = Default::default();
        Self { walk: journal.walk.clone(), journal, settled, taken, undone }
    }

    pub fn enter_batch(&mut self, hosts: Vec<String>) {
        self.walk.enter_batch(hosts);
        self.taken.clear();
    }

    /// Whether any host has a finished step left.
    pub fn has_work(&self) -> bool {
        self.walk.next_steps().any(|id| self.journal.history.steps[id].done().is_some())
    }

    /// A host leaves the comparison at the first task that it has not finished. The error describes
    /// the task that it had finished in this one's place.
    pub fn answer(&mut self, dispatch: &Dispatch, course: &Course) -> Result<Outcome, String> {
        let (site, now) = (&dispatch.site, self.journal.judge.mark(dispatch).identity);
        let id = self.walk.take(&self.journal.history, &now, &site.host, course.play);
        self.check_settled(&site.host, &now, id)?;
        if let Some(id) = id {
            self.foresee_undoing(id, dispatch, course);
        }
        let blank = |status| silent(site, status, Arc::default(), Vec::new());
        Ok(match id.map(|id| self.journal.history.steps[id].done()) {
            Some(Some(done)) => done.outcome(site),
            None if now.kind == Kind::Gathering => blank(Status::Ok),
            _ => blank(Status::Unreachable(Consequence::Fatal)),
        })
    }

    fn check_settled(
        &mut self,
        host: &Text,
        now: &Identity,
        id: Option<StepId>,
    ) -> Result<(), String> {
        let (history, walk) = (&self.journal.history, &self.walk);
        let settled =
            self.settled.entry(host.clone()).or_insert_with(|| settled(history, walk, host));
        if self.journal.extent == Extent::Part {
            // Its flags may leave out any task that is still in the playbook.
            settled
                .retain(|step| Some(*step) == id || walk.census.lacks(&history.steps[*step].task));
        }
        let Some(next) = settled.front().copied() else { return Ok(()) };
        let expected = &history.steps[next].task;
        match now.kind {
            Kind::Own if id == Some(next) && expected.is_same(now) => _ = settled.pop_front(),
            Kind::Shared if id.is_some() => {}
            Kind::Gathering => {}
            _ => return Err(expected.describe()),
        }
        Ok(())
    }

    /// A block runs from its start if a task must run again before its finished `rescue` or `always`.
    fn foresee_undoing(&mut self, id: StepId, dispatch: &Dispatch, course: &Course) {
        let (Journal { history, judge, .. }, host) = (&mut *self.journal, &dispatch.site.host);
        let step = &history.steps[id];
        match (step.guard, course.guard) {
            (Some(guard), _) => {
                if step.acted.is_some()
                    && judge.objection(step, dispatch, &self.walk.batch).is_some()
                    && self.walk.has_cleanup_ahead(history, guard.block, host)
                {
                    self.undone.extend(history.steps_in(guard.block, host));
                }
            }
            // Format 1 knew nothing of blocks.
            (None, Some(guard)) => {
                let taken = self.taken.entry((guard.block, host.clone())).or_default();
                taken.push(id);
                if step.done().is_none() && step.reason == Some(Reason::Failed) {
                    self.undone.append(taken);
                }
            }
            (None, None) => {}
        }
    }

    /// A finished task that this host has not come to.
    pub fn missed(&self, host: &str) -> Option<String> {
        Some(self.journal.history.steps[*self.settled.get(host)?.front()?].task.describe())
    }

    pub fn conclude(self) {
        self.journal.judge.forget_task();
        self.journal.undone = self.undone;
    }
}

/// The host's own steps, up to the first at which it or another host stopped.
fn settled(history: &History, walk: &Walk, host: &str) -> VecDeque<StepId> {
    let walked = history.paths.get(host).into_iter().flat_map(|path| &path.steps[..path.walked]);
    walked
        .map(|id| (*id, &history.steps[*id]))
        .take_while(|(_, step)| step.done().is_some() && !walk.is_stop(&step.task))
        .filter_map(|(id, step)| (step.task.kind == Kind::Own).then_some(id))
        .collect()
}
