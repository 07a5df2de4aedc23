//! Takes a task's outcome into the state of the run.

use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::map;
use dsl::model::{Meta, Register, Task};
use dsl::value::{Map, Value};
use dsl::variables::Provenance;
use engine_core::events::{Consequence, Event, Status, TaskKind};
use engine_core::{Effect, Outcome};

use super::includes::Asked;
use super::reading::{Reading, Suspended};
use super::rounds::Round;
use super::{Command, Ending, Strategy};

/// Where a failure takes a host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Rescued,
    Lost,
}

impl Strategy<'_> {
    pub(super) fn receive(&mut self, host: HostId, outcome: Outcome) {
        let reaches_handlers = outcome.effects.iter().any(|effect| match effect {
            Effect::Meta(Meta::FlushHandlers) => !self.walkers[&host].notifications.is_empty(),
            other => matches!(other, Effect::Notify(_)),
        });
        let Some(handlers) = reaches_handlers.then(|| self.unread_names()).flatten() else {
            return self.finish(host, outcome);
        };
        let mut world = self.run.world.clone();
        outcome.effects.iter().for_each(|effect| effect.set_variables(&mut world, host));
        self.ask(Reading::Names(handlers, world), Suspended::Outcome(host, outcome));
    }

    pub(super) fn finish(&mut self, host: HostId, outcome: Outcome) {
        let id = self.walkers.get(&host).and_then(|walker| walker.round);
        let Some(mut round) = id.and_then(|id| self.rounds.remove(&id)) else { return };
        (self.in_flight, round.running) = (self.in_flight - 1, round.running - 1);
        self.at_work.entry(round.label.node).and_modify(|workers| *workers -= 1);
        self.take(&mut round, host, outcome);
        if self.ending.is_some() {
            round.waiting.clear();
        }
        if round.running == 0 && round.waiting.is_empty() {
            self.close(round);
        } else {
            self.rounds.insert(round.label.id, round);
        }
    }

    fn take(&mut self, round: &mut Round, host: HostId, mut outcome: Outcome) {
        let effects = std::mem::take(&mut outcome.effects);
        let (includes, effects): (Vec<_>, _) =
            effects.into_iter().partition(|it| matches!(it, Effect::Include { .. }));
        if includes.is_empty() {
            self.record(round, host, outcome.clone());
        }
        effects.into_iter().for_each(|effect| self.apply(round, host, effect));
        if let Register::Result(name) = &round.task.register {
            let registered =
                Effect::Variables(Provenance::SetFact, map! { name => outcome.result.clone() });
            self.apply(round, host, registered);
        }
        if !includes.is_empty() {
            round.includes.push(Asked { host, includes, outcome });
        }
    }

    /// Counts and reports an outcome, and turns the host aside if it failed.
    pub(super) fn record(&mut self, round: &mut Round, host: HostId, outcome: Outcome) {
        let changed = u64::from(outcome.result.get("changed").is_some_and(Value::is_truthy));
        let status = outcome.report.status;
        match status {
            Status::Ok | Status::Skipped if round.label.kind == TaskKind::Meta => {}
            Status::Skipped => self.run.tally(host).skipped += 1,
            Status::Ok
            | Status::Changed
            | Status::Failed(Consequence::Ignored)
            | Status::Unreachable(Consequence::Ignored) => {
                let tally = self.run.tally(host);
                (tally.ok, tally.changed) = (tally.ok + 1, tally.changed + changed);
                tally.ignored += u64::from(!matches!(status, Status::Ok | Status::Changed));
            }
            Status::Failed(Consequence::Fatal) => {
                round.failed.push(host);
                match self.fail(host) {
                    Fate::Rescued => self.prepare_rescue(round, host, &outcome.result),
                    Fate::Lost => self.run.tally(host).failed += 1,
                }
            }
            Status::Unreachable(Consequence::Fatal) => {
                round.failed.push(host);
                self.run.tally(host).unreachable += 1;
                self.run.unreachable.insert(host);
                self.commands.push(Command::NoteLoss(host));
                self.walkers[&host].is_away = true;
            }
        }
        if !matches!(status, Status::Skipped | Status::Unreachable(_))
            && round.label.kind != TaskKind::Meta
        {
            self.note_role_ran(&round.task, host);
        }
        self.emit(Event::HostFinished(outcome.report));
    }

    pub(super) fn note_role_ran(&mut self, task: &Task, host: HostId) {
        self.walkers[&host].roles_run.extend(task.scope.role.as_ref().map(|role| role.identity));
    }

    pub(super) fn fail(&mut self, host: HostId) -> Fate {
        let cursor = self.walkers[&host].cursor_mut();
        let is_rescued = cursor.rescuer(&self.play.graph).is_some() && self.ending.is_none();
        cursor.fail(&self.play.graph);
        if is_rescued {
            return Fate::Rescued;
        }
        self.run.failed.insert(host);
        self.commands.push(Command::NoteLoss(host));
        Fate::Lost
    }

    fn prepare_rescue(&mut self, round: &mut Round, host: HostId, result: &Arc<Map>) {
        self.run.tally(host).rescued += 1;
        let failure = map! { "ansible_failed_task" => round.label.attributes(), "ansible_failed_result" => result.clone() };
        self.apply(round, host, Effect::Variables(Provenance::SetFact, failure));
    }

    fn apply(&mut self, round: &mut Round, host: HostId, effect: Effect) {
        match effect {
            Effect::Facts(_) | Effect::Variables(..) if round.label.is_for_all => {
                let hosts: Vec<HostId> = self.walkers.keys().copied().collect();
                hosts.into_iter().for_each(|host| self.set_variables(host, &effect));
            }
            Effect::Facts(_) | Effect::Variables(..) => self.set_variables(host, &effect),
            Effect::OnDelegate(name, effect) => match self.run.world.inventory.find(&name) {
                Some(delegate) => self.set_variables(delegate, &effect),
                None => self.run.set_for_strangers.entry(name).or_default().push(*effect),
            },
            Effect::AddHost(_) | Effect::JoinGroup { .. } => {
                round.inventory_changes.push((host, effect))
            }
            Effect::Stats { data, per_host, aggregate } => {
                let owner = if per_host { self.run.name(host).into() } else { "_run".into() };
                self.run.add_stats(owner, &data, aggregate);
            }
            Effect::Notify(name) => self.notify(host, name, &round.task),
            Effect::Meta(meta) => self.meta(host, meta),
            Effect::Include { .. } => {}
        }
    }

    fn set_variables(&mut self, host: HostId, effect: &Effect) {
        effect.set_variables(&mut self.run.world, host);
        if matches!(effect, Effect::Facts(_)) {
            self.commands.push(Command::StoreFacts(host));
        }
    }

    pub(super) fn change_inventory(&mut self, round: &mut Round) {
        round.inventory_changes.sort_by_key(|(host, _)| self.walkers.get_index_of(host));
        let changes = round.inventory_changes.drain(..);
        let added =
            changes.filter_map(|(host, it)| self.run.change_inventory(host, it).transpose());
        match added.collect::<Result<Vec<HostId>, _>>() {
            Ok(added) if added.is_empty() => {}
            Ok(added) => {
                self.run.enrol(self.plan, added);
                self.run.publish_progress(self.plan, self.walkers.keys().copied());
            }
            Err(mistake) => self.stop(Ending::Broken(mistake.at(&round.task.span))),
        }
    }
}
