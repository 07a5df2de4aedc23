//! What is settled before a play starts: its hosts, their batches, and how they are paced.

use dsl::inventory::{HostId, Inventory, Limit};
use dsl::model::{NodeId, TagSelection};
use dsl::value::Value;

/// What flags and settings decide for every play.
#[derive(Clone, Debug)]
pub struct Rules {
    pub forks: usize,
    pub tags: TagSelection,
    pub limit: Option<Limit>,
    /// For a task without `timeout`. Zero is no limit.
    pub timeout_seconds: f64,
    pub strategy: String,
    pub gathering: Gathering,
    pub any_errors_fatal: bool,
    pub missing_handler_is_error: bool,
    pub check_mode: bool,
    pub diff: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gathering {
    #[default]
    Implicit,
    Explicit,
    /// Only from hosts whose facts are not known yet.
    Smart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Linear,
    Free,
    /// As free, but a host keeps its fork until it is through.
    HostPinned,
}

pub struct Plan {
    pub name: String,
    pub patterns: Vec<String>,
    /// In the play's `order`.
    pub hosts: Vec<HostId>,
    pub roster: Roster,
    pub pace: Pace,
    /// What the play itself says. Its tasks may differ.
    pub check_mode: bool,
    pub gathers_facts: bool,
    pub max_fail_percentage: Option<f64>,
    pub start: Start,
    /// The size of each batch. The last one repeats.
    pub serial: Vec<usize>,
}

/// The hosts of a play as variables list them, whatever its `order`.
pub struct Roster {
    pub hosts: Vec<HostId>,
    pub names: Value,
}

impl Roster {
    pub fn new(hosts: Vec<HostId>, inventory: &Inventory) -> Self {
        Self { names: hosts.iter().map(|host| inventory.name(*host)).collect(), hosts }
    }
}

/// Where `--start-at-task` has a play begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Beginning,
    At(NodeId),
    /// The task is in a later play.
    Never,
}

impl Plan {
    pub fn batches(&self) -> impl Iterator<Item = &[HostId]> {
        let last = self.serial.last().copied().unwrap_or(usize::MAX);
        let mut left = self.hosts.as_slice();
        self.serial.iter().copied().chain(std::iter::repeat(last)).map_while(move |size| {
            let batch;
            (batch, left) = left.split_at(size.min(left.len()));
            Some(batch).filter(|batch| !batch.is_empty())
        })
    }

    /// A rolling run is taken up in its first batch. The later ones have had none of the play.
    pub(super) fn start_of(&self, batch: &[HostId]) -> Start {
        match self.start {
            Start::At(_) if batch.first() != self.hosts.first() => Start::Beginning,
            start => start,
        }
    }
}
