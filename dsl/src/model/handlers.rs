//! The handlers of a play, and the order that they stand in.

use super::{NodeId, Sequence};

/// Handlers in the order in which they run: those of `roles:`, the play's own, and then those of
/// imported and included roles.
#[derive(Clone, Debug, Default)]
pub struct Handlers {
    /// Each is a block, or the handlers between the blocks of one file.
    pub(crate) lists: Vec<Sequence>,
}

impl Handlers {
    /// Of handlers with one name only one counts: the first in the last list that has it.
    pub fn lists(&self) -> &[Sequence] {
        &self.lists
    }

    pub fn in_order(&self) -> impl Iterator<Item = NodeId> {
        self.lists.iter().flat_map(|list| list.iter().copied())
    }

    pub(crate) fn append(&mut self, later: Self) {
        self.lists.extend(later.lists);
    }
}
