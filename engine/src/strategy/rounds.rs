//! Opens rounds, hands their hosts to workers within `forks` and `throttle`, and closes them.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::HostId;
use dsl::model::{Action, IncludeKind, Keyword, NodeId, Origin, Task};
use dsl::settings::Compat;
use dsl::template::{Renderer, deadline};
use dsl::value::Text;
use dsl::variables::Subject;
use engine_core::events::{Event, Site, TaskKind, TaskLabel};
use engine_core::task::time_limit;
use engine_core::{Dispatch, Effect};

use super::includes::Asked;
use super::plan::Gathering;
use super::{Answer, Command, Ending, Pace, Strategy};
use crate::actions::{self, Reach};

pub(super) struct Round {
    pub node: NodeId,
    pub task: Arc<Task>,
    pub label: Arc<TaskLabel>,
    pub members: Vec<HostId>,
    pub waiting: VecDeque<HostId>,
    pub running: usize,
    pub terms: Terms,
    pub failed: Vec<HostId>,
    /// These wait for the round's end, so that their order is that of the hosts.
    pub includes: Vec<Asked>,
    pub inventory_changes: Vec<(HostId, Effect)>,
}

/// The keywords that concern a round as a whole. Its first host renders them.
pub(super) struct Terms {
    throttle: usize,
    /// Whether the first host runs the task for all.
    pub run_once: bool,
    /// Whether one host's failure is that of all.
    fatal: bool,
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
            Origin::SectionEnd => members.iter().for_each(|host| self.flush_handlers(*host)),
            Origin::RoleEnd => {
                let role = task.scope.role.as_ref().map(|role| role.identity);
                members.iter().for_each(|host| self.walkers[host].roles_completed.extend(role));
            }
            Origin::Tasks | Origin::Handlers | Origin::FactGathering => {
                if let Err(mistake) = self.begin(node, task, members) {
                    self.stop(Ending::Broken(mistake));
                }
                return true;
            }
        }
        self.release(&members);
        true
    }

    fn look_ahead(&mut self, host: HostId) {
        let gathers = || {
            let is_known = || self.run.world.host(host).is_some_and(|state| state.has_gathered());
            self.plan.gathers_facts && !(self.rules.gathering == Gathering::Smart && is_known())
        };
        self.walkers[&host].look_ahead(&self.play.graph, self.rules, gathers);
    }

    fn earliest_hosts(&mut self) -> Option<(NodeId, Vec<HostId>)> {
        let hosts: Vec<HostId> = self.walkers.keys().copied().collect();
        hosts.into_iter().for_each(|host| self.look_ahead(host));
        if self.has_lost_too_many() {
            return None;
        }
        let (mut earliest, mut members) = (None, Vec::new());
        for (host, walker) in &self.walkers {
            let Some((node, cursor)) = walker.ahead() else { continue };
            match earliest.map_or(Ordering::Less, |(_, first)| cursor.compare(first)) {
                Ordering::Less => (earliest, members) = (Some((*node, cursor)), vec![*host]),
                Ordering::Equal if earliest.is_some_and(|(first, _)| first == *node) => {
                    members.push(*host)
                }
                _ => {}
            }
        }
        earliest.map(|(node, _)| (node, members))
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

    fn begin(&mut self, node: NodeId, task: Arc<Task>, members: Vec<HostId>) -> Result<()> {
        self.run.world.forget_files();
        let renderer = self.run.world.renderer(
            Subject::Host(members[0]),
            &self.play.variables,
            &task.scope,
        )?;
        let limit = time_limit(&task, &renderer, self.rules.timeout_seconds);
        let terms = deadline::during(limit, || self.terms(&task, &renderer))?;
        let waiting: VecDeque<_> =
            members.iter().copied().take(if terms.run_once { 1 } else { usize::MAX }).collect();
        let label = Arc::new(TaskLabel {
            is_for_all: terms.run_once,
            ..deadline::during(limit, || self.label(node, &task, &renderer, waiting.len()))
        });
        members.iter().for_each(|host| self.walkers[host].round = Some(label.id));
        if self.run.stepping && label.kind != TaskKind::Meta {
            self.commands.push(Command::Confirm(label.name.clone()));
            self.waiting = true;
        } else {
            self.emit(Event::TaskStarted(label.clone()));
        }
        let (running, failed, includes, inventory_changes) = Default::default();
        let round = Round {
            node,
            task,
            label,
            members,
            waiting,
            running,
            terms,
            failed,
            includes,
            inventory_changes,
        };
        self.rounds.insert(round.label.id, round);
        Ok(())
    }

    fn terms(&mut self, task: &Task, renderer: &Renderer) -> Result<Terms> {
        let keywords = task.keywords();
        let is_for_the_play = match task.action {
            Action::Meta(meta) => !meta.is_per_host(),
            _ => actions::find(&task.action_name).is_some_and(|action| action.reach == Reach::Play),
        };
        let run_once = keywords.flag(Keyword::RunOnce, renderer)? == Some(true);
        let fatal = keywords
            .flag(Keyword::AnyErrorsFatal, renderer)?
            .unwrap_or(self.rules.any_errors_fatal);
        let throttle = keywords.number(Keyword::Throttle, renderer)?.filter(|limit| *limit >= 1.0);
        let throttle = throttle.map_or(usize::MAX, |limit| limit as usize);
        if self.plan.pace == Pace::Linear {
            let run_once = is_for_the_play || run_once && !matches!(task.action, Action::Meta(_));
            return Ok(Terms { throttle, run_once, fatal: fatal || run_once });
        }
        for (keyword, _) in [(Keyword::RunOnce, run_once), (Keyword::AnyErrorsFatal, fatal)]
            .iter()
            .filter(|(_, set)| *set)
        {
            self.warn(Diagnostic::new(format!(
                "'{}' has no effect unless the strategy is linear.",
                keyword.name()
            )));
        }
        Ok(Terms { throttle, run_once: false, fatal: false })
    }

    fn label(&mut self, node: NodeId, task: &Task, renderer: &Renderer, hosts: usize) -> TaskLabel {
        let name = match (&task.name, &task.action) {
            (Some(name), _) => task.title(&render_name(name, renderer)),
            (None, Action::Include(include)) if include.kind == IncludeKind::Role => {
                let role = ["name", "role"]
                    .iter()
                    .find_map(|key| task.arguments.named.get(*key)?.as_text());
                format!("{} : {}", task.action_name, role.map_or("", Text::as_str))
            }
            (None, _) => task.title(&task.action_name),
        };
        let flag = |keyword| task.keywords().flag(keyword, renderer).ok().flatten();
        TaskLabel {
            id: self.run.next_task_id(),
            name,
            action: task.action_name.clone(),
            collections: task.scope.collections(),
            loop_lookup: task.looping.as_ref().and_then(|looping| looping.lookup.clone()),
            is_labelled: task.looping.as_ref().is_some_and(|it| it.control.label.is_some()),
            node,
            role: task.scope.role.as_ref().map(|role| role.full_name.clone()),
            kind: match task.action {
                Action::Module => TaskKind::Module,
                Action::Include(_) => TaskKind::Include,
                Action::Meta(_) => TaskKind::Meta,
            },
            origin: task.origin,
            span: task.span.clone(),
            check_mode: flag(Keyword::CheckMode).unwrap_or(self.rules.check_mode),
            shows_diff: flag(Keyword::Diff).unwrap_or(self.rules.diff),
            is_for_all: false,
            hosts,
        }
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
            let at_work = self.at_work.entry(round.node).or_default();
            while self.in_flight < self.rules.forks
                && *at_work < round.terms.throttle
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
        self.splice_includes(&mut round);
        if round.terms.fatal && !round.failed.is_empty() {
            round.failed.sort_unstable();
            let others = self
                .walkers
                .keys()
                .copied()
                .filter(|host| round.failed.binary_search(host).is_err());
            let others: Vec<HostId> = others
                .filter(|host| !self.run.is_out(*host) && !self.run.ended.contains(host))
                .collect();
            others.into_iter().for_each(|host| _ = self.fail(host));
        }
        if !round.failed.is_empty() || round.label.kind == TaskKind::Meta {
            self.run.publish_progress(self.plan, self.walkers.keys().copied());
        }
        self.release(&round.members);
    }

    fn release(&mut self, hosts: &[HostId]) {
        for host in hosts {
            self.walkers[host].round = None;
            match self.plan.pace {
                Pace::Linear => {}
                Pace::Free => self.idle.push_back(*host),
                Pace::HostPinned => self.idle.push_front(*host),
            }
        }
    }
}

/// A name that cannot be rendered fails no task.
pub(super) fn render_name(name: &Text, renderer: &Renderer) -> String {
    match renderer.settings().compat() {
        Compat::V2_19 => renderer.render_marked(&name.into()),
        Compat::V2_18 => renderer.render(&name.into()).unwrap_or_else(|_| name.into()),
    }
    .to_string()
}
