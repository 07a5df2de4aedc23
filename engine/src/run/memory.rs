//! The driver's side of the journal: it records outcomes, and gives a resumed run the old ones.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dsl::diagnostic::Result;
use dsl::inventory::HostId;
use dsl::value::Text;

use super::{Run, rehearsal};
use crate::connection::Trail;
use crate::events::{Event, Events, TaskLabel};
use crate::journal::{Journal, Past, TaskMark};
use crate::strategy::{Command, RunState};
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

    /// Refuses a playbook that differs in the part that has been run.
    pub fn rehearse(&self, run: &mut Run, events: &Events) -> Result<()> {
        rehearsal::compare(self.past.clone(), run, events)?;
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
