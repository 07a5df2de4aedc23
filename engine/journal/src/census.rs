//! The tasks that the playbook has now. They tell a task that was edited from one that has only
//! moved, or that this sitting leaves out.

use std::collections::HashMap;

use dsl::model::{Graph, Task};

use super::identity::{Identity, fingerprint, place};

#[derive(Clone, Default)]
pub(super) struct Census {
    /// All plays, as they stand before any include is read.
    playbook: Offsets,
    /// The present play, with what it has included so far.
    play: Offsets,
    nodes_counted: usize,
}

/// For each file and fingerprint, where in the file such tasks start.
#[derive(Clone, Default)]
struct Offsets(HashMap<String, HashMap<u64, Vec<usize>>>);

impl Offsets {
    fn add(&mut self, task: &Task) {
        let file = self.0.entry(place(task)).or_default();
        file.entry(fingerprint(task)).or_default().push(task.span.range.start);
    }

    /// `None` if the task's file has not been read.
    fn of(&self, task: &Identity) -> Option<&[usize]> {
        Some(self.0.get(&task.place)?.get(&task.fingerprint).map_or(&[], Vec::as_slice))
    }
}

impl Census {
    pub fn of(plays: &[&Graph]) -> Self {
        let mut census = Self::default();
        plays.iter().flat_map(|play| play.tasks_from(0)).for_each(|it| census.playbook.add(it));
        census
    }

    pub fn enter_batch(&mut self) {
        (self.play, self.nodes_counted) = Default::default();
    }

    pub fn catch_up(&mut self, play: &Graph) {
        play.tasks_from(self.nodes_counted).for_each(|task| self.play.add(task));
        self.nodes_counted = play.size();
    }

    pub fn in_play(&self, task: &Identity) -> usize {
        self.play.of(task).map_or(0, <[_]>::len)
    }

    /// Whether the play has both in one file, and in this order.
    pub fn precedes(&self, first: &Identity, second: &Identity) -> bool {
        let offsets = |task| self.play.of(task).unwrap_or_default().iter();
        let ends = offsets(first).max().zip(offsets(second).min());
        first.place == second.place && ends.is_some_and(|(first, second)| first < second)
    }

    /// Whether its file is known not to have it any more.
    pub fn lacks(&self, task: &Identity) -> bool {
        self.play.of(task).max(self.playbook.of(task)).is_some_and(<[_]>::is_empty)
    }
}
