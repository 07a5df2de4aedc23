//! The driver's side of the journal. What a resumed run recalls is not shown a second time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::value::Text;
use engine_core::events::{Event, Events, TaskLabel};
use engine_core::{Course, Dispatch, Outcome};
use journal::{Journal, Source};
use strategy::{Command, RunState};

pub(super) struct Memory {
    pub journal: Journal,
    /// Tasks that no host has begun for real, whose start has not been shown.
    unannounced: HashMap<u64, Arc<TaskLabel>>,
    recalled: HashSet<(u64, Text)>,
}

impl Memory {
    pub fn new(journal: Journal) -> Self {
        Self { journal, unannounced: HashMap::new(), recalled: HashSet::new() }
    }

    pub fn source(&mut self, dispatch: &Dispatch, course: &Course, events: &Events) -> Source {
        let (site, source) = (&dispatch.site, self.journal.source(dispatch, course));
        if let Source::Journal(_) = source {
            self.recalled.insert((site.task.id, site.host.clone()));
        } else if let Some(task) = self.unannounced.remove(&site.task.id) {
            events.emit(Event::TaskStarted(task));
        }
        source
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
        self.journal.record(host, outcome, lost.collect());
    }

    /// The event, unless it tells of work that an earlier run has done.
    pub fn sift(&mut self, event: Event) -> Option<Event> {
        match event {
            _ if !self.journal.is_resumed() => {}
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
}
