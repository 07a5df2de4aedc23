//! One host on its way through a play.

use std::cell::Cell;
use std::collections::HashSet;

use dsl::model::{Cursor, Graph, Node, NodeId, Origin, Place, Play, Role, RoleIdentity};
use dsl::value::Text;
use engine_core::Course;

use super::Rules;
use super::plan::Start;

#[derive(Clone)]
pub(super) struct Walker {
    /// At the task that the host is running, or ran last.
    cursor: Cursor,
    /// The next task. It is kept apart, because another host's failure may yet turn this one aside.
    ahead: Option<(NodeId, Cursor)>,
    /// Set while `--start-at-task` has not been reached.
    seeking: Option<NodeId>,
    /// Whether the host had failed, or was unreachable, before this batch.
    pub was_out: bool,
    /// An unreachable host keeps its place, in case `clear_host_errors` brings it back.
    pub is_away: bool,
    pub round: Option<u64>,
    /// Names, since a handler that is included later may still take one over.
    pub notifications: Vec<Text>,
    pub due_handlers: HashSet<NodeId>,
    /// The roles of which a task has run, and those of them whose end the host has reached.
    pub roles_run: HashSet<RoleIdentity>,
    pub roles_completed: HashSet<RoleIdentity>,
}

impl Walker {
    pub fn new(play: &Play, start: Start, was_out: bool) -> Self {
        let mut cursor = Cursor::new(play.root);
        if was_out || start == Start::Never {
            cursor.finish();
        }
        let seeking = if let Start::At(task) = start { Some(task) } else { None };
        let (ahead, round, notifications, due_handlers, roles_run) = Default::default();
        Self {
            cursor,
            ahead,
            seeking,
            was_out,
            is_away: false,
            round,
            notifications,
            due_handlers,
            roles_run,
            roles_completed: HashSet::new(),
        }
    }

    /// Finds the next task, without moving there.
    pub fn look_ahead(&mut self, graph: &Graph, rules: &Rules, gathers_facts: impl Fn() -> bool) {
        if self.ahead.is_some() || self.is_away {
            return;
        }
        let seeking = Cell::new(self.seeking);
        let admit = |id, place| match &graph[id] {
            Node::Block(_) => true,
            Node::Task(_) if place == Place::AmongHandlers => self.due_handlers.contains(&id),
            Node::Task(task) => {
                seeking.set(seeking.get().filter(|wanted| *wanted != id));
                let role = task.scope.role.as_deref();
                let is_repeat = |role: &Role| {
                    !role.allow_duplicates && self.roles_completed.contains(&role.identity)
                };
                match task.origin {
                    Origin::Handlers => true,
                    Origin::SectionEnd => {
                        !self.notifications.is_empty() || !self.due_handlers.is_empty()
                    }
                    Origin::FactGathering => rules.tags.selects(&task.tags) && gathers_facts(),
                    Origin::PlayValidation => rules.tags.selects(&task.tags),
                    Origin::RoleEnd => role.is_some_and(|it| self.roles_run.contains(&it.identity)),
                    Origin::Tasks if role.is_some_and(is_repeat) => false,
                    Origin::Tasks => seeking.get().is_none() && rules.tags.selects(&task.tags),
                }
            }
        };
        let mut cursor = self.cursor.clone();
        match cursor.advance(graph, admit) {
            Some(task) => self.ahead = Some((task, cursor)),
            None => self.cursor = cursor,
        }
        self.seeking = seeking.get();
    }

    pub fn ahead(&self) -> Option<&(NodeId, Cursor)> {
        self.ahead.as_ref()
    }

    /// Moves to the task that [`Self::look_ahead`] found.
    pub fn step(&mut self) {
        if let Some((task, cursor)) = self.ahead.take() {
            self.cursor = cursor;
            self.due_handlers.remove(&task);
        }
    }

    pub fn course<'a>(&self, graph: &'a Graph) -> Course<'a> {
        let handler = self.cursor.handler().and_then(|id| graph.task(id).cloned());
        Course { play: graph, guard: self.cursor.guard(graph), handler }
    }

    pub fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    /// For a change of course.
    pub fn cursor_mut(&mut self) -> &mut Cursor {
        self.ahead = None;
        &mut self.cursor
    }
}
