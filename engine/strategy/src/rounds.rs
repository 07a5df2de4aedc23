//! Opens rounds, hands their hosts to workers within `forks` and `throttle`, and closes them.

use std::collections::VecDeque;
use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::model::{NodeId, Origin, Task};
use engine_core::events::{Event, Site, TaskKind, TaskLabel};
use engine_core::{Dispatch, Effect};

use super::includes::Asked;
use super::plan::Gathering;
use super::reading::{Heading, Opening, Reading, Suspended};
use super::{Answer, Command, Ending, Pace, Strategy};

pub(super) struct Round {
    pub task: Arc<Task>,
    pub label: Arc<TaskLabel>,
    pub members: Vec<HostId>,
    pub waiting: VecDeque<HostId>,
    pub running: usize,
    throttle: usize,
    is_fatal: bool,
    /// The block that catches a failure of the task.
    rescuer: Option<NodeId>,
    pub failed: Vec<HostId>,
    /// These wait for the round's end, so that their order is that of the hosts.
    pub includes: Vec<Asked>,
    pub inventory_changes: Vec<(HostId, Effect)>,
}

impl Strategy<'_> {
    /// Returns whether some host had a task to go to.
    pub(super) fn open_round(&mut self) -> bool {
        let chosen = match self.plan.pace {
            Pace::Linear if self.rounds.is_empty() => self.earliest_hosts(),
            Pace::Free if self.in_flight < self.rules.forks => self.next_idle_host(),
            Pace::HostPinned if self.rounds.len() < self.rules.forks => self.next_idle_host(),
            _ => None,
        };
        let Some((node, members)) = chosen else { return false };
        let Some(task) = self.play.graph.task(node).cloned() else { return false };
        members.iter().for_each(|host| self.walkers[host].step());
        match task.origin {
            Origin::SectionEnd => {
                let is_notified = |host: &HostId| !self.walkers[host].notifications.is_empty();
                match members.iter().any(is_notified).then(|| self.unread_names()).flatten() {
                    Some(handlers) => {
                        let world = self.run.world.clone();
                        self.ask(Reading::Names(handlers, world), Suspended::SectionEnd(members));
                    }
                    None => self.end_section(&members),
                }
            }
            Origin::RoleEnd => {
                let role = task.scope.role.as_ref().map(|role| role.identity);
                members.iter().for_each(|host| self.walkers[host].roles_completed.extend(role));
                self.release(&members);
            }
            Origin::Tasks | Origin::Handlers | Origin::FactGathering | Origin::PlayValidation => {
                self.ask_for_heading(node, task, members)
            }
        }
        true
    }

    pub(super) fn end_section(&mut self, members: &[HostId]) {
        if members.iter().any(|host| !self.walkers[host].notifications.is_empty()) {
            self.emit(Event::Note {
                verbosity: 5,
                text: "META: triggered running handlers".into(),
            });
        }
        members.iter().for_each(|host| self.flush_handlers(*host));
        self.release(members);
    }

    fn look_ahead(&mut self, host: HostId) {
        let gathers = || {
            let is_known = || self.run.world.host(host).is_some_and(|state| state.has_gathered());
            self.plan.gathers_facts && !(self.rules.gathering == Gathering::Smart && is_known())
        };
        self.walkers[&host].look_ahead(&self.play.graph, self.rules, gathers);
    }

    fn earliest_hosts(&mut self) -> Option<(NodeId, Vec<HostId>)> {
        while let Some(host) = self.idle.pop_front() {
            self.look_ahead(host);
            if let Some((_, cursor)) = self.walkers[&host].ahead() {
                self.lineup.entry(cursor.position()).or_default().push(host);
            }
        }
        if self.has_lost_too_many() {
            return None;
        }
        let (position, mut hosts) = self.lineup.pop_first()?;
        hosts.sort_by_cached_key(|host| self.walkers.get_index_of(host));
        let next_task = |host: &HostId| self.walkers[host].ahead().map(|(node, _)| *node);
        let node = next_task(hosts.first()?)?;
        let (members, others): (_, Vec<_>) =
            hosts.iter().partition(|it| next_task(it) == Some(node));
        self.lineup.extend(Some((position, others)).filter(|(_, others)| !others.is_empty()));
        Some((node, members))
    }

    fn next_idle_host(&mut self) -> Option<(NodeId, Vec<HostId>)> {
        while let Some(host) = self.idle.pop_front() {
            self.look_ahead(host);
            if let Some((node, _)) = self.walkers[&host].ahead() {
                return Some((*node, vec![host]));
            }
        }
        None
    }

    /// Applies `max_fail_percentage`. A host counts once it has been through its `always`.
    fn has_lost_too_many(&mut self) -> bool {
        let Some(allowed) = self.plan.max_fail_percentage else { return false };
        if self.run.failed.is_empty() && allowed >= 0.0 {
            return false;
        }
        let lost = self.walkers.iter().filter(|(host, walker)| {
            walker.cursor().has_failed() && self.run.failed.contains(*host)
        });
        if lost.count() as f64 * 100.0 <= allowed * self.walkers.len() as f64 {
            return false;
        }
        self.run
            .failed
            .extend(self.walkers.keys().filter(|host| !self.run.unreachable.contains(*host)));
        self.emit(Event::NoHostsRemaining);
        self.stop(Ending::Abandoned);
        true
    }

    fn ask_for_heading(&mut self, node: NodeId, task: Arc<Task>, members: Vec<HostId>) {
        self.run.world.forget_files();
        let (id, host, hosts) = (self.run.next_task_id(), members[0], members.len());
        let reading = Reading::Heading(Opening { id, node, task: task.clone(), host, hosts });
        self.ask(reading, Suspended::Opening(task, members));
    }

    pub(super) fn begin(&mut self, task: Arc<Task>, members: Vec<HostId>, heading: Heading) {
        let Heading { label, throttle, is_fatal, warnings } = heading;
        warnings.into_iter().for_each(|warning| self.warn(warning));
        let label = Arc::new(label);
        members.iter().for_each(|host| self.walkers[host].round = Some(label.id));
        if self.run.stepping && label.kind != TaskKind::Meta {
            self.commands.push(Command::Confirm(label.name.clone()));
            self.waiting = true;
        } else {
            self.emit(Event::TaskStarted(label.clone()));
        }
        let waiting = members.iter().copied().take(label.hosts).collect();
        let rescuer = self.walkers[&members[0]].cursor().rescuer(&self.play.graph);
        let (running, failed, includes, inventory_changes) = Default::default();
        let round = Round {
            task,
            label,
            members,
            waiting,
            running,
            throttle,
            is_fatal,
            rescuer,
            failed,
            includes,
            inventory_changes,
        };
        self.rounds.insert(round.label.id, round);
    }

    pub(super) fn confirm(&mut self, answer: Answer) {
        self.waiting = false;
        self.run.stepping = answer != Answer::Continue;
        let Some((_, round)) = self.rounds.pop_last() else { return };
        if answer == Answer::No {
            self.release(&round.members);
        } else {
            self.emit(Event::TaskStarted(round.label.clone()));
            self.rounds.insert(round.label.id, round);
        }
    }

    pub(super) fn dispatch_waiting(&mut self) {
        for round in self.rounds.values_mut().filter(|round| !round.waiting.is_empty()) {
            let at_work = self.at_work.entry(round.label.node).or_default();
            while self.in_flight < self.rules.forks
                && *at_work < round.throttle
                && let Some(host) = round.waiting.pop_front()
            {
                (self.in_flight, *at_work, round.running) =
                    (self.in_flight + 1, *at_work + 1, round.running + 1);
                let site = Site { task: round.label.clone(), host: self.run.name(host).clone() };
                let (task, world, play) =
                    (round.task.clone(), self.run.world.clone(), self.play.variables.clone());
                self.commands.push(Command::Dispatch(Dispatch { site, host, task, world, play }));
            }
        }
    }

    pub(super) fn close(&mut self, mut round: Round) {
        self.change_inventory(&mut round);
        match round.includes.is_empty() {
            true => self.settle(round),
            false => self.ask_for_includes(round),
        }
    }

    pub(super) fn settle(&mut self, mut round: Round) {
        if round.is_fatal && !round.failed.is_empty() {
            round.failed.sort_unstable();
            let others = self
                .walkers
                .keys()
                .copied()
                .filter(|host| round.failed.binary_search(host).is_err());
            let others: Vec<HostId> = others
                .filter(|host| !self.run.is_out(*host) && !self.run.ended.contains(host))
                .collect();
            for host in others {
                // A task that runs for all takes no host into the `rescue` of another block.
                if !round.label.is_for_all
                    || self.walkers[&host].cursor_mut().defer_to(round.rescuer)
                {
                    self.fail(host);
                }
            }
        }
        if !round.failed.is_empty() || round.label.kind == TaskKind::Meta {
            self.run.publish_progress(self.plan, self.walkers.keys().copied());
            if self.plan.pace == Pace::Linear {
                // It may have turned any host aside, or brought one back.
                self.lineup.clear();
                return self.release(&Vec::from_iter(self.walkers.keys().copied()));
            }
        }
        self.release(&round.members);
    }

    fn release(&mut self, hosts: &[HostId]) {
        for host in hosts {
            self.walkers[host].round = None;
            match self.plan.pace {
                Pace::Linear | Pace::Free => self.idle.push_back(*host),
                Pace::HostPinned => self.idle.push_front(*host),
            }
        }
    }
}
