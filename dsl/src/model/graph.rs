//! The task graph: an append-only arena of tasks and blocks, which each host walks with a cursor.

use std::ops::Index;
use std::sync::Arc;

use super::{Origin, Role, Task};

/// Siblings have ascending ids, so ids alone tell which of two hosts is further on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) usize);

/// Nodes that run one after another.
pub type Sequence = Arc<[NodeId]>;

#[derive(Clone, Debug)]
pub enum Node {
    Task(Arc<Task>),
    Block(Block),
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub body: Sequence,
    pub rescue: Sequence,
    pub always: Sequence,
    /// Set on the block that holds a role's own tasks, which `end_role` leaves.
    pub role: Option<Arc<Role>>,
}

impl Block {
    pub(crate) fn of(body: impl Into<Sequence>) -> Self {
        Self { body: body.into(), ..Self::default() }
    }

    /// The `always` that `force_handlers` makes does not count.
    pub(super) fn cleans_up(&self, graph: &Graph) -> bool {
        let is_written =
            |id: &NodeId| graph.task(*id).is_none_or(|it| it.origin != Origin::SectionEnd);
        !self.rescue.is_empty() || self.always.iter().any(is_written)
    }
}

/// A clone is a cheap snapshot.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: imbl::Vector<Node>,
}

impl Graph {
    pub(crate) fn add_task(&mut self, task: Task) -> NodeId {
        self.add(Node::Task(Arc::new(task)))
    }

    pub fn add_block(&mut self, block: Block) -> NodeId {
        self.add(Node::Block(block))
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push_back(node);
        NodeId(self.nodes.len() - 1)
    }

    pub fn task(&self, id: NodeId) -> Option<&Arc<Task>> {
        match &self[id] {
            Node::Task(task) => Some(task),
            Node::Block(_) => None,
        }
    }

    /// How many nodes it has. An include adds more behind those.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn tasks_from(&self, size: usize) -> impl Iterator<Item = &Arc<Task>> {
        (size..self.size()).filter_map(|index| self.task(NodeId(index)))
    }

    /// The tasks under `root` that run when nothing fails, leaving out `rescue` and `always`.
    pub fn body_tasks(&self, root: NodeId) -> Vec<(NodeId, &Arc<Task>)> {
        match &self[root] {
            Node::Task(task) => vec![(root, task)],
            Node::Block(block) => block.body.iter().flat_map(|id| self.body_tasks(*id)).collect(),
        }
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}
