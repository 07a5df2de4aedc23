//! The driver's side of the journal: it records outcomes, and gives a resumed run the old ones.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::HostId;
use dsl::playbook::Play;
use dsl::value::Text;

use super::{Run, prompts};
use crate::connection::Trail;
use crate::events::{Consequence, Event, Events, Status, TaskLabel};
use crate::journal::{self, Journal, Past, TaskMark};
use crate::strategy::{Command, Ending, Input, Plan, RunState, Strategy};
use crate::worker::{Dispatch, Outcome};

pub(super) struct Memory {
    pub journal: Arc<Journal>,
    past: Past,
    /// Whether tasks may still be recalled. Their events are not shown a second time.
    is_resuming: bool,
    latest: Option<(u64, Arc<TaskMark>)>,
    running: HashMap<HostId, Arc<TaskMark>>,
    /// Tasks that no host has begun for real, whose start has not been shown.
    unannounced: HashMap<u64, Arc<TaskLabel>>,
    recalled: HashSet<(u64, Text)>,
}

/// How a dispatch is answered.
pub(super) enum Source {
    Worker(Option<Arc<dyn Trail>>),
    Journal(Box<Outcome>),
}

impl Memory {
    pub fn new(journal: Arc<Journal>, past: Past) -> Self {
        let (latest, running, unannounced, recalled) = Default::default();
        Self {
            journal,
            is_resuming: past.finished_tasks() > 0,
            past,
            latest,
            running,
            unannounced,
            recalled,
        }
    }

    pub fn source(&mut self, dispatch: &Dispatch, events: &Events) -> Source {
        let (site, id) = (&dispatch.site, dispatch.site.task.id);
        let mark = match self.latest.take().filter(|(latest, _)| *latest == id) {
            Some((_, mark)) => mark,
            None => Arc::new(TaskMark::new(&dispatch.task, &site.task)),
        };
        self.latest = Some((id, mark.clone()));
        match self.past.recall(&mark, site) {
            Some(outcome) => {
                self.recalled.insert((id, site.host.clone()));
                Source::Journal(Box::new(outcome))
            }
            None => {
                self.unannounced
                    .remove(&id)
                    .into_iter()
                    .for_each(|task| events.emit(Event::TaskStarted(task)));
                let trail = self.journal.trail(&mark, site, &mut self.past);
                self.running.insert(dispatch.host, mark);
                Source::Worker(Some(trail))
            }
        }
    }

    /// `commands` are the strategy's answer to this outcome.
    pub fn record(
        &mut self,
        host: HostId,
        outcome: &Outcome,
        commands: &[Command],
        state: &RunState,
    ) {
        let lost = commands.iter().filter_map(|command| match command {
            Command::NoteLoss(host) => Some(state.name(*host).to_string()),
            _ => None,
        });
        if let Some(mark) = self.running.remove(&host) {
            self.journal.finished(&mark, outcome, lost.collect());
        }
    }

    /// The event, unless it tells of work that an earlier run has done.
    pub fn sift(&mut self, event: Event) -> Option<Event> {
        match event {
            _ if !self.is_resuming => {}
            Event::TaskStarted(task) => return self.unannounced.insert(task.id, task).and(None),
            Event::HostFinished(ref it)
                if self.recalled.remove(&(it.site.task.id, it.site.host.clone())) =>
            {
                return None;
            }
            Event::Included { ref task, .. } if self.unannounced.contains_key(&task.id) => {
                return None;
            }
            _ => {}
        }
        Some(event)
    }

    /// Walks the finished part of the run with no host, and refuses if the playbook differs there.
    pub fn rehearse(&self, run: &mut Run, events: &Events) -> Result<()> {
        let mut rehearsal =
            Rehearsal { past: self.past.clone(), state: RunState::new(run.world.clone(), false) };
        let (mut playbooks, mut start_at) =
            (std::mem::take(&mut run.playbooks), run.options.start_at_task.clone());
        let mut went_on = Ok(true);
        for play in playbooks.iter_mut().flat_map(|playbook| &mut playbook.plays) {
            if !matches!(went_on, Ok(true)) || rehearsal.past.finished_tasks() == 0 {
                break;
            }
            went_on = rehearsal.play(play, run, &mut start_at, events);
        }
        run.playbooks = playbooks;
        if went_on? {
            rehearsal.refuse_removed()?;
        }
        if self.is_resuming {
            let (id, count) = (&self.journal.id, self.past.finished_tasks());
            events.note(
                0,
                format!("Resuming the run {id}: {count} finished steps are not repeated."),
            );
        }
        Ok(())
    }
}

struct Rehearsal {
    past: Past,
    state: RunState,
}

impl Rehearsal {
    /// Returns whether the playbook goes on after this play.
    fn play(
        &mut self,
        play: &mut Play,
        run: &Run,
        start_at: &mut Option<String>,
        events: &Events,
    ) -> Result<bool> {
        self.state.enter_play(&play.variables.folder);
        prompts::ask_variables(play, &self.state.world, events)?;
        play.header.prompts.clear();
        let Ok(plan) = Plan::new(play, &self.state.world, &run.rules, start_at) else {
            return Ok(false);
        };
        for batch in plan.batches() {
            let mut strategy =
                Strategy::new(&mut self.state, play.clone(), &plan, &run.rules, &run.parser, batch);
            let mut commands = std::collections::VecDeque::from(strategy.start());
            while let Some(command) = commands.pop_front() {
                let input = match command {
                    Command::Dispatch(dispatch) => {
                        Input::Finished(dispatch.host, answer(&mut self.past, &dispatch)?)
                    }
                    Command::ReadInventory => Input::InventoryRead(
                        run.project.refresh_inventory(&strategy.state().world.inventory),
                    ),
                    _ => continue,
                };
                commands.extend(strategy.handle(input));
            }
            match strategy.into_ending() {
                Ending::NextBatch => {}
                ending => return Ok(matches!(ending, Ending::NextPlay)),
            }
        }
        Ok(true)
    }

    fn refuse_removed(&self) -> Result<()> {
        let hosts = self.state.world.inventory.all_hosts().into_iter().chain([HostId::LOCAL]);
        let mut left =
            hosts.filter(|host| !self.state.is_out(*host)).map(|host| self.state.name(host));
        left.find_map(|host| Some((host, self.past.settled_next(host)?.1))).map_or(
            Ok(()),
            |(host, task)| {
                Err(refusal(format!("{host} had finished {task}, which it would no longer reach.")))
            },
        )
    }
}

/// A host leaves the rehearsal where the part that may not change ends for it.
fn answer(past: &mut Past, dispatch: &Dispatch) -> Result<Outcome> {
    let site = &dispatch.site;
    let recalled = past.recall_settled(&TaskMark::new(&dispatch.task, &site.task), site);
    let leaves = || {
        journal::outcome(site, Status::Unreachable(Consequence::Fatal), Arc::default(), Vec::new())
    };
    Ok(recalled.map_err(|was| differs(dispatch, &was))?.unwrap_or_else(leaves))
}

fn differs(dispatch: &Dispatch, was: &str) -> Diagnostic {
    let (host, now) = (&dispatch.site.host, &dispatch.site.task.name);
    refusal(format!(
        "{host} had finished {was}, and in its place there is now a different '{now}'."
    ))
    .at(&dispatch.task.span)
}

fn refusal(what: String) -> Diagnostic {
    Diagnostic::new(format!("The finished part of the playbook has changed: {what}")).with_help(
        "only the task that stopped a host, and those after it, may change; or start a new run",
    )
}
