//! The steps of the present sitting: each is recalled, or is given to a worker and recorded.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::model::Register;
use dsl::model::{Keyword, NodeId};
use dsl::secrets;
use dsl::template::Recorder;
use engine_core::trail::Trail;
use engine_core::{Course, Dispatch, Outcome, lock};
use itertools::chain;

use super::format::{Detail, Entry, Guard, Reason, StepEnd, StepId};
use super::history::{History, State};
use super::identity::{Identity, Kind};
use super::inputs::Sources;
use super::judge::Mark;
use super::notices::Notices;
use super::outcome::{Kept, Verdict};
use super::places::changes_to;
use super::trail::{TaskTrail, Terms};
use super::{Journal, Role};

/// How a dispatch is answered.
pub enum Source {
    Journal(Box<Outcome>),
    Worker(Option<(Arc<dyn Trail>, Recorder)>),
}

#[derive(Default)]
pub(super) struct Progress {
    next_step: StepId,
    running: HashMap<HostId, Running>,
    /// The number of each block that this batch has entered.
    blocks: HashMap<NodeId, StepId>,
    is_batch_written: bool,
    notices: Notices,
    /// For each host and file, the latest sitting in which a step so far has sent a request for it.
    written: HashMap<(HostId, u128), usize>,
    /// The hosts of earlier sittings that this one has not come to.
    unmet: HashSet<String>,
    /// How many secrets need no more thought. A resumed run meets those before its first step again.
    secrets_met: usize,
}

struct Running {
    dispatch: Dispatch,
    mark: Mark,
    trail: Arc<TaskTrail>,
}

impl Progress {
    pub fn new(history: &History) -> Self {
        let unmet = history.paths.keys().cloned().collect();
        Self {
            next_step: history.steps.len(),
            unmet,
            secrets_met: secrets::count(),
            ..Self::default()
        }
    }

    fn note_written(&mut self, host: HostId, places: impl Iterator<Item = u128>, sitting: usize) {
        for place in places {
            let latest = self.written.entry((host, place)).or_default();
            *latest = sitting.max(*latest);
        }
    }

    /// A resumed run must mask them too, although a step that it recalls decrypts nothing.
    fn take_new_secrets(&mut self, ended: &TaskTrail) -> Vec<String> {
        let met = std::mem::replace(&mut self.secrets_met, secrets::count());
        let mut new = secrets::all_but_passwords(met..self.secrets_met);
        let mut trails = self.running.values().map(|it| &*it.trail).chain([ended]);
        // Any of them may be made of a typed password.
        if !new.is_empty() && trails.any(TaskTrail::uses_password) {
            new.clear();
        }
        new
    }

    pub fn has_met_all_hosts(&self) -> bool {
        self.unmet.is_empty()
    }
}

impl Journal {
    pub fn enter_batch(&mut self, hosts: Vec<String>) {
        let Progress { blocks, is_batch_written, notices, unmet, .. } = &mut self.progress;
        hosts.iter().for_each(|host| _ = unmet.remove(host));
        *is_batch_written = false;
        self.walk.enter_batch(hosts);
        blocks.clear();
        notices.clear();
    }

    pub fn source(&mut self, dispatch: &Dispatch, course: &Course) -> Source {
        let (site, mark) = (&dispatch.site, self.judge.mark(dispatch));
        let old = self.walk.take(&self.history, &mark.identity, &site.host, course.play);
        let id = old.unwrap_or(self.progress.next_step);
        let guard = self.guard(id, &mark.identity, course);
        self.void_if_notified_anew(id, dispatch.host, course);
        self.void_if_overwritten(id, dispatch.host);

        let step = self.history.steps.get(id);
        let objection = step.and_then(|step| {
            let objection = self.judge.objection(step, dispatch, &self.walk.batch);
            objection.or(step.is_unproven().then_some(Reason::Changed))
        });
        if let Some((step, done)) =
            step.and_then(|it| Some((it, it.done()?))).filter(|_| objection.is_none())
        {
            let acted = step.acted.unwrap_or(0);
            let changed = step.change.as_ref().map_or(acted, |change| change.sitting);
            self.progress.notices.add(dispatch.host, &done.effects, changed);
            if let Some(sources) = step.sources() {
                let Sources { destinations, surroundings, .. } = sources;
                self.progress.note_written(dispatch.host, destinations.iter().copied(), acted);
                if step.change.is_some() {
                    let places = changes_to(destinations, surroundings);
                    self.progress.note_written(dispatch.host, places, changed);
                }
            }
            self.push(&Entry::Recalled { step: id, guard });
            return Source::Journal(Box::new(done.outcome(site)));
        }
        if self.role == Role::Preview {
            return Source::Worker(None);
        }
        if objection == Some(Reason::OtherHosts) {
            self.void(id, Reason::OtherHosts);
        }
        let was_under_way =
            self.history.steps.get(id).is_some_and(|it| matches!(it.state, State::UnderWay));
        if was_under_way && dispatch.task.keywords().has(Keyword::Async) {
            lock(&self.desk.requests).note_job_under_way(id);
        }
        let acted = self.history.steps.get(id).filter(|step| step.acted.is_some());
        let reason = acted.and_then(|step| objection.or(step.reason));
        let reason = reason.or(self.history.gap.map(|_| Reason::Gap));
        self.begin(id, dispatch, &mark, guard, reason);
        let terms = self.terms(&site.host, guard, reason);
        let change = self.history.steps.get(id).and_then(|step| step.change.clone());
        let trail = Arc::new(TaskTrail::new(self.desk.clone(), id, site.clone(), terms, change));
        let recorder = trail.recorder.clone();
        self.progress.running.insert(
            dispatch.host,
            Running { dispatch: dispatch.clone(), mark, trail: trail.clone() },
        );
        Source::Worker(Some((trail, recorder)))
    }

    /// The step under way goes again, perhaps with other arguments or variables. Only this go counts,
    /// and it stands in a later sitting only if the playbook then says the same.
    pub fn redo(&mut self, dispatch: &Dispatch) -> Option<(Arc<dyn Trail>, Recorder)> {
        let running = self.progress.running.get_mut(&dispatch.host)?;
        self.judge.forget_task();
        (running.dispatch, running.mark) = (dispatch.clone(), self.judge.mark(dispatch));
        self.judge.forget_task();
        let trail = running.trail.clone();
        self.void(trail.step, Reason::Redone);
        let recorder = trail.recorder.clone();
        Some((trail, recorder))
    }

    /// `lost` are the hosts that this outcome has taken out of the run.
    pub fn record(&mut self, host: HostId, outcome: &Outcome, lost: Vec<String>) {
        let Some(Running { dispatch, mark, trail }) = self.progress.running.remove(&host) else {
            return;
        };
        let (step, verdict) = (trail.step, Verdict::of(outcome.report.status));
        let (places, new_secrets) = (trail.places(outcome), self.progress.take_new_secrets(&trail));
        if self.is_resumed() {
            let earlier = self.history.steps.get(step).and_then(|step| step.acted);
            let acted = earlier.filter(|_| !trail.has_acted()).unwrap_or(self.desk.sitting);
            let changed = trail.inherited().map_or(acted, |change| change.sitting);
            self.progress.notices.add(host, &outcome.effects, changed);
            self.progress.note_written(host, places.destinations.iter().copied(), acted);
            if verdict == Verdict::Changed {
                let places = changes_to(&places.destinations, &places.surroundings);
                self.progress.note_written(host, places, changed);
            }
        }
        let inputs = if trail.uses_password() {
            self.desk.passwords.spread(
                &dispatch.task,
                &outcome.effects,
                verdict == Verdict::Failed,
            );
            None
        } else {
            let sources = Sources::new(trail.recorder.take(), places);
            Some((self.judge.digest(&mark, &sources, &dispatch, host), sources))
        };
        let mut scribe = lock(&self.desk.scribe);
        let detail = inputs.map(|(digest, sources)| Detail {
            outcome: Kept::of(
                outcome,
                matches!(dispatch.task.register, Register::Result(_)),
                new_secrets,
                scribe.growth(&dispatch.site.host),
            ),
            sources: scribe.sources(sources),
            digest,
        });
        let is_inherited = trail.inherited().is_some();
        scribe.push(&Entry::Ended(StepEnd { step, verdict, lost, detail, is_inherited }));
    }

    pub(super) fn void(&mut self, step: StepId, reason: Reason) {
        self.history.void(step, reason);
        self.push(&Entry::Voided(step, reason));
    }

    fn void_if_notified_anew(&mut self, id: StepId, host: HostId, course: &Course) {
        let notified = self.progress.notices.latest(host, course.handler.as_ref());
        let acted = self.history.steps.get(id).and_then(|step| step.acted);
        if acted.zip(notified).is_some_and(|(acted, notified)| acted < notified) {
            self.void(id, Reason::NotifiedAgain);
        }
    }

    /// Once an earlier step has copied a file again, a line that this one has added there is gone, and
    /// what it has read there is out of date.
    fn void_if_overwritten(&mut self, id: StepId, host: HostId) {
        let Some(step) = self.history.steps.get(id) else { return };
        let sources = step.sources().into_iter();
        let places = sources.flat_map(|it| chain!(&it.destinations, &it.surroundings, &it.origins));
        let written = places.filter_map(|it| self.progress.written.get(&(host, *it))).max();
        if written.is_some_and(|written| step.acted.unwrap_or(step.sitting) < *written) {
            self.void(id, Reason::Overwritten);
        }
    }

    /// A block keeps the number that it had in earlier sittings, even if the first host to enter it
    /// now had not come so far then.
    fn guard(&mut self, id: StepId, task: &Identity, course: &Course) -> Option<Guard> {
        let (Self { history, walk, progress, .. }, guard) = (self, course.guard?);
        let block = progress.blocks.entry(guard.block).or_insert_with(|| {
            let earlier =
                history.steps.get(id).or_else(|| walk.step_of_another_host(history, task));
            earlier.and_then(|step| step.guard).map_or(id, |it| it.block)
        });
        Some(Guard { block: *block, is_cleanup: guard.is_cleanup })
    }

    fn terms(&self, host: &str, guard: Option<Guard>, reason: Option<Reason>) -> Terms {
        let Self { walk, history, .. } = self;
        match guard.filter(|guard| walk.has_cleanup_ahead(history, guard.block, host)) {
            Some(Guard { block, .. }) => Terms::AfterBlockStart(history.steps_in(block, host)),
            None => reason.map_or(Terms::Free, Terms::Repeat),
        }
    }

    fn begin(
        &mut self,
        step: StepId,
        dispatch: &Dispatch,
        mark: &Mark,
        guard: Option<Guard>,
        reason: Option<Reason>,
    ) {
        let (progress, mut scribe) = (&mut self.progress, lock(&self.desk.scribe));
        progress.next_step = progress.next_step.max(step + 1);
        if mark.identity.kind == Kind::Shared
            && !std::mem::replace(&mut progress.is_batch_written, true)
        {
            scribe.push(&Entry::Batch(self.walk.batch.clone()));
        }
        let (host, task) = (dispatch.site.host.to_string(), scribe.task(&mark.identity));
        scribe.push(&Entry::Began { step, host, task, guard, reason });
    }

    fn push(&self, entry: &Entry) {
        if self.role != Role::Preview {
            lock(&self.desk.scribe).push(entry);
        }
    }
}
