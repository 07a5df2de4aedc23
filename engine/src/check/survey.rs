//! A play with all that it includes, as far as that is known before it runs.

use std::collections::{HashMap, HashSet};

use dsl::diagnostic::Result;
use dsl::model::{Action, Node, NodeId, Origin, Play, Task};
use dsl::parser::{IncludeRequest, Refusal};
use dsl::value::{Map, Value};

use crate::run::Run;

/// The options of an include that say which tasks it brings.
const CHOOSING: &[&str] = &[dsl::parser::key_value::FREE_FORM, "file", "name", "role"];

pub struct Survey {
    pub play: Play,
    /// The user's tasks in the order of the play, and then its handlers.
    pub order: Vec<NodeId>,
    /// Each once, however often its role is used.
    pub handlers: Vec<NodeId>,
    /// What each include brings.
    pub included: HashMap<NodeId, NodeId>,
    /// The includes that only a run can follow, since a template names their file.
    pub unfollowed: Vec<NodeId>,
    /// The places of the includes that have been followed, since a file may include itself.
    followed: HashSet<String>,
}

impl Survey {
    pub fn of(play: Play, run: &Run) -> Result<Self> {
        let (order, handlers, included, unfollowed, followed) = Default::default();
        let mut survey = Self { play, order, handlers, included, unfollowed, followed };
        survey.visit(survey.play.root, run)?;
        let (mut visited, mut known) = (0, HashSet::new());
        while let Some(list) = survey.play.handlers.lists().get(visited).cloned() {
            for &id in list.iter() {
                let Some(handler) = survey.play.graph.task(id) else { continue };
                if known.insert((handler.span.to_string(), handler.title(""))) {
                    survey.handlers.push(id);
                    survey.visit(id, run)?;
                }
            }
            visited += 1;
        }
        Ok(survey)
    }

    pub fn entries(&self) -> impl Iterator<Item = (NodeId, &Task)> {
        self.order.iter().filter_map(|id| Some((*id, &**self.play.graph.task(*id)?)))
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.entries().map(|(_, task)| task)
    }

    fn visit(&mut self, id: NodeId, run: &Run) -> Result<()> {
        match self.play.graph[id].clone() {
            Node::Block(block) => {
                let parts = [&block.body, &block.rescue, &block.always];
                parts.iter().flat_map(|part| part.iter()).try_for_each(|id| self.visit(*id, run))
            }
            Node::Task(task) if matches!(task.origin, Origin::Tasks | Origin::Handlers) => {
                self.order.push(id);
                let is_include = matches!(task.action, Action::Include(_));
                if is_include { self.follow(id, &task, run) } else { Ok(()) }
            }
            Node::Task(_) => Ok(()),
        }
    }

    fn follow(&mut self, id: NodeId, task: &Task, run: &Run) -> Result<()> {
        let chooses = |name: &str| CHOOSING.contains(&name) || name.ends_with("_from");
        let mut arguments = task.arguments.named.clone();
        arguments.retain(|name, _| name.as_str().is_some_and(chooses));
        if !task.arguments.templated.is_empty() || arguments.values().any(Value::needs_rendering) {
            self.unfollowed.push(id);
            return Ok(());
        }
        if !self.followed.insert(task.span.to_string()) {
            return Ok(());
        }
        let request = IncludeRequest { arguments, loop_variables: Map::default() };
        let included = (run.parser.include(&mut self.play, &run.world, task, &request))
            .map_err(|(Refusal::NotFound(mistake) | Refusal::Mistake(mistake))| mistake);
        let Some(included) = run.parser.go_on_after(included)? else { return Ok(()) };
        self.included.insert(id, included.node);
        self.visit(included.node, run)
    }
}
