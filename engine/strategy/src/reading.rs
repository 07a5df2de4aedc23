//! What the strategy cannot do itself, since a render or an include may touch files and processes.

use std::sync::Arc;

use dsl::diagnostic::Diagnostic;
use dsl::inventory::HostId;
use dsl::model::{NodeId, Play, Task};
use dsl::parser::{IncludeRequest, Included, Refusal};
use dsl::variables::World;
use engine_core::Outcome;
use engine_core::events::TaskLabel;

use super::includes::Shared;
use super::rounds::Round;
use super::{Command, Ending, Strategy};

/// Each is answered with the [`Read`] of its name.
pub enum Reading {
    Heading(Opening),
    /// The names of these handlers, as they are in this world.
    Names(Vec<NodeId>, World),
    /// What the task includes, to be added to the play's graph.
    Includes(Arc<Task>, Vec<IncludeRequest>),
}

pub enum Read {
    Heading(Result<Box<Heading>, Diagnostic>),
    Names(Vec<(NodeId, Option<String>)>),
    Includes(Vec<Result<Included, Refusal>>),
}

/// A round that is about to open.
pub struct Opening {
    pub id: u64,
    pub node: NodeId,
    pub task: Arc<Task>,
    /// The first of its hosts, whose variables count for all.
    pub host: HostId,
    pub hosts: usize,
}

/// A task's name, and the keywords that concern its round as a whole.
pub struct Heading {
    pub label: TaskLabel,
    pub throttle: usize,
    /// Whether one host's failure is that of all.
    pub is_fatal: bool,
    pub warnings: Vec<Diagnostic>,
}

/// What goes on once a reading has been answered.
pub(super) enum Suspended {
    Opening(Arc<Task>, Vec<HostId>),
    Outcome(HostId, Outcome),
    SectionEnd(Vec<HostId>),
    Closing(Round, Vec<Shared>),
}

impl Strategy<'_> {
    /// What a reading is done with.
    pub fn lend(&mut self) -> (&mut Play, &World) {
        (&mut self.play, &self.run.world)
    }

    pub(super) fn ask(&mut self, reading: Reading, then: Suspended) {
        self.commands.push(Command::Read(reading));
        self.suspended = Some(then);
    }

    pub(super) fn resume(&mut self, read: Read) {
        match (self.suspended.take(), read) {
            (Some(Suspended::Opening(task, members)), Read::Heading(heading)) => match heading {
                Ok(heading) => self.begin(task, members, *heading),
                Err(mistake) => self.stop(Ending::Broken(mistake)),
            },
            (Some(Suspended::Outcome(host, outcome)), Read::Names(names)) => {
                self.handlers.rendered.extend(names);
                self.finish(host, outcome);
            }
            (Some(Suspended::SectionEnd(members)), Read::Names(names)) => {
                self.handlers.rendered.extend(names);
                self.end_section(&members);
            }
            (Some(Suspended::Closing(mut round, shared)), Read::Includes(included)) => {
                self.splice_includes(&mut round, shared.into_iter().zip(included));
                self.settle(round);
            }
            _ => {
                self.stop(Ending::Broken(Diagnostic::new("An answer came that was not asked for.")))
            }
        }
    }
}
