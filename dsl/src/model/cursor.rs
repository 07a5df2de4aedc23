//! One host's place in the graph, and where a failure takes it.

use super::{Block, Graph, Node, NodeId, Sequence};

#[derive(Clone, Debug)]
pub struct Cursor {
    frames: Vec<Frame>,
    /// A failure that no `rescue` caught has ended the walk.
    failed: bool,
}

#[derive(Clone, Debug)]
struct Frame {
    nodes: Sequence,
    /// How many of `nodes` have been entered or passed over.
    entered: usize,
    section: Section,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Section {
    Body(NodeId),
    Rescue(NodeId),
    Always(NodeId),
    /// An `always` that runs on the way out of a failure, which carries on after it.
    AlwaysAfterFailure(NodeId),
    Spliced,
    Handlers,
}

/// Orders the cursors on one graph by whose task comes first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(Vec<usize>);

/// Where the cursor met a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    InSequence,
    AmongHandlers,
}

/// The outermost block around a task that has a `rescue` or an `always`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub block: NodeId,
    /// Whether the task is in a `rescue` or an `always`, of that block or of one inside it.
    pub is_cleanup: bool,
}

impl Cursor {
    pub fn new(root: NodeId) -> Self {
        let mut cursor = Self { frames: Vec::new(), failed: false };
        cursor.push([root].into(), Section::Spliced);
        cursor
    }

    /// Moves to the next task, passing over the tasks and blocks that `admit` refuses.
    pub fn advance(
        &mut self,
        graph: &Graph,
        admit: impl Fn(NodeId, Place) -> bool,
    ) -> Option<NodeId> {
        loop {
            let frame = self.frames.last_mut()?;
            let Some(&id) = frame.nodes.get(frame.entered) else {
                self.leave_section(graph);
                continue;
            };
            frame.entered += 1;
            let place = if frame.section == Section::Handlers {
                Place::AmongHandlers
            } else {
                Place::InSequence
            };
            match &graph[id] {
                _ if !admit(id, place) => {}
                Node::Task(_) => return Some(id),
                Node::Block(block) => self.push(block.body.clone(), Section::Body(id)),
            }
        }
    }

    /// Runs `nodes`, which have ascending ids, before whatever follows the current task.
    pub fn splice(&mut self, nodes: Sequence) {
        self.push(nodes, Section::Spliced);
    }

    pub fn enter_handlers(&mut self, handlers: Sequence) {
        self.push(handlers, Section::Handlers);
    }

    pub fn is_in_handlers(&self) -> bool {
        self.frames.iter().any(|frame| frame.section == Section::Handlers)
    }

    /// The handler that the task is, or that has included it.
    pub fn handler(&self) -> Option<NodeId> {
        let frame = self.frames.iter().rfind(|frame| frame.section == Section::Handlers)?;
        frame.nodes[..frame.entered].last().copied()
    }

    pub fn guard(&self, graph: &Graph) -> Option<Guard> {
        let guards = self.frames.iter().filter_map(|frame| match frame.section {
            Section::Body(block) => Some(Guard { block, is_cleanup: false }),
            Section::Rescue(block)
            | Section::Always(block)
            | Section::AlwaysAfterFailure(block) => Some(Guard { block, is_cleanup: true }),
            Section::Spliced | Section::Handlers => None,
        });
        guards
            .filter(|guard| block(graph, guard.block).is_some_and(|it| it.cleans_up(graph)))
            .reduce(|outer, inner| Guard {
                is_cleanup: outer.is_cleanup || inner.is_cleanup,
                ..outer
            })
    }

    /// The block in whose `rescue` a failure here would end.
    pub fn rescuer(&self, graph: &Graph) -> Option<NodeId> {
        self.frames.iter().rev().find_map(|frame| match frame.section {
            Section::Body(id) if !block(graph, id)?.rescue.is_empty() => Some(id),
            _ => None,
        })
    }

    /// Readies it for a failure elsewhere, which ends in the `rescue` of `rescuer` or in none, and
    /// so in no other here. False if it is not inside that block, and the failure does not concern it.
    pub fn defer_to(&mut self, rescuer: Option<NodeId>) -> bool {
        let depth = |id| self.frames.iter().position(|frame| frame.section == Section::Body(id));
        let Some(inside) = rescuer.map_or(Some(0), |id| Some(depth(id)? + 1)) else { return false };
        for frame in &mut self.frames[inside..] {
            if let Section::Body(id) = frame.section {
                frame.section = Section::Rescue(id);
            }
        }
        true
    }

    /// Leaves for the nearest `rescue` or `always`.
    pub fn fail(&mut self, graph: &Graph) {
        while let Some(frame) = self.frames.pop() {
            let (Section::Body(id) | Section::Rescue(id)) = frame.section else { continue };
            let Some(block) = block(graph, id) else { continue };
            if frame.section == Section::Body(id) && !block.rescue.is_empty() {
                return self.push(block.rescue.clone(), Section::Rescue(id));
            }
            if !block.always.is_empty() {
                return self.push(block.always.clone(), Section::AlwaysAfterFailure(id));
            }
        }
        self.failed = true;
    }

    /// Lets the walk go on after the `always` that a failure has led to.
    pub fn forgive(&mut self) {
        for frame in &mut self.frames {
            if let Section::AlwaysAfterFailure(id) = frame.section {
                frame.section = Section::Always(id);
            }
        }
    }

    pub fn has_failed(&self) -> bool {
        self.failed
    }

    /// Passes over what is left of the innermost role.
    pub fn leave_role(&mut self, graph: &Graph) {
        let is_role = |frame: &Frame| match frame.section {
            Section::Body(id) => block(graph, id).is_some_and(|block| block.role.is_some()),
            _ => false,
        };
        if let Some(depth) = self.frames.iter().rposition(is_role) {
            self.frames.truncate(depth);
        }
    }

    pub fn finish(&mut self) {
        self.frames.clear();
    }

    pub fn position(&self) -> Position {
        Position(self.frames.iter().map(Frame::rank).collect())
    }

    fn push(&mut self, nodes: Sequence, section: Section) {
        self.frames.push(Frame { nodes, entered: 0, section });
    }

    fn leave_section(&mut self, graph: &Graph) {
        match self.frames.pop().map(|frame| frame.section) {
            Some(Section::Body(id) | Section::Rescue(id)) => {
                if let Some(block) = block(graph, id) {
                    self.push(block.always.clone(), Section::Always(id));
                }
            }
            Some(Section::AlwaysAfterFailure(_)) => self.fail(graph),
            _ => {}
        }
    }
}

impl Frame {
    fn rank(&self) -> usize {
        match self.section {
            // Handlers run in the order of their list, whenever each was parsed.
            Section::Handlers => self.entered,
            _ => self.nodes[..self.entered].last().map_or(0, |id| id.0),
        }
    }
}

fn block(graph: &Graph, id: NodeId) -> Option<&Block> {
    match &graph[id] {
        Node::Block(block) => Some(block),
        Node::Task(_) => None,
    }
}
