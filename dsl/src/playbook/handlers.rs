//! The handlers of a play, and the order that they stand in.

use super::builder::{Builder, is_block};
use super::fields;
use super::scope::Scope;
use super::task::Origin;
use crate::diagnostic::Result;
use crate::graph::{NodeId, Sequence};
use crate::yaml::Node;

/// Handlers in the order in which they run: those of `roles:`, the play's own, and then those of
/// imported and included roles.
#[derive(Clone, Debug, Default)]
pub struct Handlers {
    /// Each is a block, or the handlers between the blocks of one file.
    lists: Vec<Sequence>,
}

impl Handlers {
    /// Of handlers with one name only one counts: the first in the last list that has it.
    pub fn lists(&self) -> &[Sequence] {
        &self.lists
    }

    pub fn in_order(&self) -> impl Iterator<Item = NodeId> {
        self.lists.iter().flat_map(|list| list.iter().copied())
    }

    pub(super) fn append(&mut self, later: Self) {
        self.lists.extend(later.lists);
    }
}

impl Builder<'_> {
    pub(super) fn handlers(&mut self, list: Option<&Node>, scope: &Scope) -> Result<Handlers> {
        let entries = fields::list(list, "a list of tasks")?;
        let mut lists = Vec::new();
        for chunk in entries.chunk_by(|one, next| !is_block(one) && !is_block(next)) {
            let nodes = self.nodes(chunk, scope, Origin::Handlers)?;
            let tasks = nodes.into_iter().flat_map(|node| self.play.graph.body_tasks(node));
            lists.push(tasks.map(|(id, _)| id).collect());
        }
        Ok(Handlers { lists })
    }
}
