//! Makes a [`History`] of a journal's records.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dsl::model::Meta;
use dsl::value::{Map, Value};
use dsl::vault::Vault;
use engine_core::trail::Mark;
use engine_core::{Effect, lock};
use itertools::Itertools;

use super::format::{Entry, Extent, Guard, News, Reason, StepEnd, StepId};
use super::growth::{Growth, Loader};
use super::history::{Done, History, HostChange, Inputs, Path, State, Step};
use super::identity::{Identity, Kind};
use super::inputs::Sources;
use super::outcome::{Kept, Verdict, items};
use super::version1;

pub(super) struct Reading {
    pub history: History,
    vault: Arc<Vault>,
    last_shared: Option<StepId>,
    now: Present,
}

/// What is known of the sitting that is being read.
#[derive(Default)]
struct Present {
    extent: Extent,
    tasks: Vec<Arc<Identity>>,
    sources: Vec<Arc<Sources>>,
    batch: Option<Arc<HashSet<String>>>,
    growth: HashMap<String, Growth>,
    walked: HashMap<String, Vec<StepId>>,
    losses: HashMap<String, Loss>,
    /// The blocks that a host must take again.
    undone: Vec<(StepId, String)>,
    unended: version1::Unended,
}

/// A host that a failure has taken out of the run.
#[derive(Default)]
struct Loss {
    /// `None` if the failure was another host's.
    cause: Option<(StepId, Verdict)>,
    /// The `always` and the forced handlers that followed, also those that another host ran for all.
    followers: Vec<StepId>,
}

impl Reading {
    pub fn new(vault: Arc<Vault>) -> Self {
        Self { history: History::default(), vault, last_shared: None, now: Present::default() }
    }

    /// `None` if the entry names what no earlier one has brought.
    pub fn add(&mut self, entry: Entry) -> Option<()> {
        match entry {
            Entry::Task(task) => self.now.tasks.push(task.into()),
            Entry::Sources(sources) => self.now.sources.push(sources.into()),
            Entry::Batch(hosts) => self.now.batch = Some(Arc::new(hosts.into_iter().collect())),
            Entry::Began { step, host, task, guard, reason } => {
                let task = self.now.tasks.get(task)?.clone();
                self.begin(step, host, task, guard, reason)?;
            }
            Entry::Recalled { step, guard } => {
                self.history.steps.get_mut(step)?.guard = guard;
                self.walk(step);
            }
            Entry::News { step, request, news } => self.news((step, request), news)?,
            Entry::Ended(StepEnd { step, verdict, lost, detail, is_inherited }) => {
                let (outcome, inputs) = match detail {
                    Some(it) => {
                        let sources = self.now.sources.get(it.sources)?.clone();
                        (Some(it.outcome), Some(Inputs { sources, digest: it.digest }))
                    }
                    None => (None, None),
                };
                self.end(step, verdict, lost, outcome, inputs)?;
                if !is_inherited {
                    note_change(&mut self.history.steps[step], verdict);
                }
            }
            Entry::Voided(step, reason) => self.history.void(step, reason),
            Entry::Keepsake(name, bytes) => {
                _ = self.history.keepsakes.insert(name, bytes.into_vec())
            }
            Entry::Choosers(choosers) => self.history.choosers = choosers,
            Entry::CachedFacts(host, facts) => {
                let growth = self.now.growth.entry(host.clone()).or_default();
                let facts = Loader { growth, vault: &self.vault }.map(facts);
                self.history.cached_facts.insert(host, facts);
            }
            old @ (Entry::Finished(_) | Entry::Request { .. }) => {
                let mut unended = std::mem::take(&mut self.now.unended);
                unended.add(self, old)?;
                self.now.unended = unended;
            }
        }
        Some(())
    }

    pub fn begin(
        &mut self,
        id: StepId,
        host: String,
        task: Arc<Identity>,
        guard: Option<Guard>,
        reason: Option<Reason>,
    ) -> Option<()> {
        let batch = self.now.batch.clone().filter(|_| task.kind == Kind::Shared);
        let losses = &mut self.now.losses;
        losses.entry(host.clone()).and_modify(|loss| loss.followers.push(id));
        if let Some(batch) = batch.as_ref().filter(|_| guard.is_some_and(|it| it.is_cleanup)) {
            let others = losses.iter_mut().filter(|(lost, _)| batch.contains(*lost));
            others.for_each(|(_, loss)| loss.followers.push(id));
        }
        let (steps, sitting) = (&mut self.history.steps, self.history.sitting);
        let acted = steps.get(id).and_then(|old| old.acted);
        let change = steps.get(id).and_then(|old| old.change.clone());
        let state = State::UnderWay;
        let step = Step { host, task, batch, guard, state, reason, acted, sitting, change };
        if id == steps.len() {
            steps.push(step);
        } else {
            *steps.get_mut(id)? = step;
        }
        self.walk(id);
        Some(())
    }

    fn walk(&mut self, id: StepId) {
        let step = &self.history.steps[id];
        if step.is_shared() {
            self.last_shared = Some(id);
        } else {
            self.now.walked.entry(step.host.clone()).or_default().push(id);
        }
    }

    pub fn news(&mut self, mark: Mark, news: News) -> Option<()> {
        let History { steps, requests, sitting, .. } = &mut self.history;
        let step = steps.get_mut(mark.0)?;
        if matches!(news, News::Sent(..)) {
            step.acted = Some(*sitting);
        }
        lock(requests).apply(mark, news, &step.host, *sitting);
        Some(())
    }

    pub fn end(
        &mut self,
        id: StepId,
        verdict: Verdict,
        lost: Vec<String>,
        outcome: Option<Kept>,
        inputs: Option<Inputs>,
    ) -> Option<()> {
        let History { steps, requests, sitting, .. } = &mut self.history;
        let (step, losses) = (steps.get_mut(id)?, &mut self.now.losses);
        let growth = self.now.growth.entry(step.host.clone()).or_default();
        let loaded = outcome.map(|it| it.load(&mut Loader { growth, vault: &self.vault }));
        let forgives = |effect: &Effect| matches!(effect, Effect::Meta(Meta::ClearHostErrors));
        if loaded.as_ref().is_some_and(|(_, effects)| effects.iter().any(forgives)) {
            let causes = losses.drain().filter_map(|(_, loss)| loss.cause);
            causes.for_each(|(cause, _)| lock(requests).conclude(cause, *sitting));
        }
        let is_cause = verdict.is_fatal() && lost.contains(&step.host);
        for host in lost {
            let cause = (is_cause && host == step.host).then_some((id, verdict));
            losses.entry(host).or_insert(Loss { cause, followers: Vec::new() });
        }
        if !is_cause {
            lock(requests).conclude(id, *sitting);
        }
        match loaded {
            Some((result, effects)) => {
                step.state = State::Done(Done { verdict, result, effects, inputs })
            }
            None => (step.state, step.reason) = (State::Void, Some(Reason::TypedPassword)),
        }
        Some(())
    }

    /// The sitting's last records may be missing, so each block that it was in may have gone on to
    /// its `rescue` or `always`.
    pub fn note_gap(&mut self) {
        let History { steps, paths, .. } = &self.history;
        let own = self.now.walked.values().filter_map(|walked| walked.last());
        // It may have got as far as the sitting before it with no record at all.
        let earlier = paths.values().filter_map(|path| path.steps[..path.walked].last());
        for step in own.chain(earlier).chain(&self.last_shared).map(|id| &steps[*id]) {
            self.now.undone.extend(step.guard.map(|guard| (guard.block, step.host.clone())));
        }
        self.history.gap = Some(self.history.sitting);
    }

    /// Ends the sitting that has been read.
    pub fn next_sitting(&mut self, extent: Extent) {
        let ended = std::mem::replace(&mut self.now, Present { extent, ..Present::default() });
        let history = &mut self.history;
        history.sitting += 1;
        let mut passed = Vec::new();
        for (host, walked) in ended.walked {
            let path = history.paths.entry(host).or_default();
            match ended.extent {
                Extent::Whole | Extent::SomeHosts => passed.extend(follow(path, walked)),
                // It has passed steps by that are still due.
                Extent::Part => path.steps = path.steps.drain(..).chain(walked).unique().collect(),
            }
        }
        for id in passed {
            if history.steps[id].done().is_some() {
                history.void(id, Reason::Changed);
            }
        }
        let mut undone = blocks_with_passwords(history);
        undone.extend(ended.undone);
        for (host, loss) in ended.losses {
            undone.extend(take_back(history, loss).into_iter().map(|block| (block, host.clone())));
        }
        for (block, host) in undone {
            history
                .steps_in(block, &host)
                .into_iter()
                .for_each(|it| history.void(it, Reason::BlockUndone));
        }
    }

    /// Format 1 does not say which steps a sitting has recalled.
    pub fn recall_all(&mut self) {
        let history = &self.history;
        for (host, path) in &history.paths {
            let done = path.steps.iter().filter(|id| history.steps[**id].done().is_some());
            self.now.walked.insert(host.clone(), done.copied().collect());
        }
    }
}

fn note_change(step: &mut Step, verdict: Verdict) {
    let is_set = |item: &Value, flag| item.get(flag).is_some_and(Value::is_truthy);
    let has_changed_item = |done: &Done| {
        items(&done.result).iter().any(|item| is_set(item, "changed") && !is_set(item, "failed"))
    };
    let has_changed = verdict == Verdict::Changed
        || verdict.is_fatal() && step.done().is_some_and(has_changed_item);
    if let Some(sitting) = step.acted.filter(|_| has_changed) {
        let effects = step.done().into_iter().flat_map(|done| &done.effects);
        let notified = effects.filter_map(Effect::notified).cloned().collect();
        step.change = Some(HostChange { sitting, notified });
    }
}

/// Keeps the steps that lie beyond where the host got to. Those that it has passed by go last, so
/// that a later sitting which comes to one knows that it has run before. Gives those.
fn follow(path: &mut Path, mut walked: Vec<StepId>) -> Vec<StepId> {
    let seen: HashSet<_> = walked.iter().copied().collect();
    let beyond = path.steps.iter().rposition(|step| seen.contains(step)).map_or(0, |last| last + 1);
    let passed: Vec<_> =
        path.steps[..beyond].iter().copied().filter(|step| !seen.contains(step)).collect();
    path.walked = walked.len();
    walked.extend(path.steps[beyond..].iter().chain(&passed));
    path.steps = walked;
    passed
}

/// Forgets a failure and what followed it. Gives the blocks whose `rescue` or `always` has run.
fn take_back(history: &mut History, loss: Loss) -> HashSet<StepId> {
    let mut spoiled = loss.followers;
    spoiled.iter().for_each(|step| history.void(*step, Reason::FollowedFailure));
    if let Some((cause, verdict)) = loss.cause {
        if verdict == Verdict::Unreachable || lock(&history.requests).has_open(cause) {
            history.steps[cause].state = State::UnderWay;
        } else {
            failed_jobs(&history.steps[cause])
                .iter()
                .for_each(|job| take_back_launch(history, job));
            history.void(cause, Reason::Failed);
            spoiled.push(cause);
        }
    }
    let guards = spoiled.into_iter().filter_map(|step| history.steps[step].guard);
    guards.filter(|guard| guard.is_cleanup).map(|guard| guard.block).collect()
}

/// The jobs whose own failure this step has reported.
fn failed_jobs(step: &Step) -> Vec<String> {
    let failed_job = |result: &Map| {
        let is_set = |flag| result.get(flag).is_some_and(Value::is_truthy);
        let has_failed = is_set("finished") && is_set("failed") && !is_set("failed_when_result");
        Some(result.get("ansible_job_id")?.as_str()?.to_owned()).filter(|_| has_failed)
    };
    let Some(Done { result, .. }) = step.done() else { return Vec::new() };
    let results = items(result).iter().filter_map(Value::as_map).chain([&**result]);
    results.filter_map(failed_job).collect()
}

/// A job with `poll: 0` fails in the task that waits for it, but only its launch can mend that.
fn take_back_launch(history: &mut History, job: &str) {
    for launch in lock(&history.requests).forget_answers_about(job) {
        let step = &mut history.steps[launch];
        (step.state, step.reason) = (State::Void, Some(Reason::JobFailed));
    }
}

/// A task that uses a typed password runs again, which it must not do after its block's `always`.
fn blocks_with_passwords(history: &History) -> HashSet<(StepId, String)> {
    let steps = || history.steps.iter();
    let secret =
        steps().filter(|it| it.reason == Some(Reason::TypedPassword) && it.done().is_none());
    let blocks = secret.filter_map(|it| it.acted.and(Some((it.guard?.block, it.host.clone()))));
    blocks.filter(|(block, _)| steps().any(|step| step.cleans_up(*block))).collect()
}
