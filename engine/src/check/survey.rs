//! A play with all that it includes, as far as that is known before it runs.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dsl::diagnostic::{Category, Diagnostic, Result};
use dsl::inventory::HostId;
use dsl::model::{Action, Node, NodeId, Origin, Play, PlayVariables, Task};
use dsl::parser::Refusal;
use dsl::template::Recorder;
use dsl::variables::{Subject, World};
use strategy::RunState;

use super::choices::{self, Certainty, Choice};
use super::outlook::{Outlook, Unsettled, loop_variables};
use crate::run::{Run, patterns};

pub struct Survey {
    pub play: Play,
    /// As it is when the play begins.
    pub world: World,
    /// The user's tasks in the order of the play, and then its handlers.
    pub order: Vec<NodeId>,
    /// Each once, however often its role is used.
    pub handlers: Vec<NodeId>,
    /// What each include may bring.
    pub included: HashMap<NodeId, Vec<NodeId>>,
    /// The includes that only a run can follow.
    pub unfollowed: Vec<NodeId>,
    /// For one host: the play's variables inside each include that adds to them, as a public role does.
    pub published: HashMap<NodeId, Arc<PlayVariables>>,
}

impl Survey {
    /// Its includes are not yet followed.
    pub fn new(play: Play, run: &Run) -> Self {
        let mut state = RunState::new(run.world.clone());
        state.enter_play(&play.variables.folder);
        let (order, handlers, included, unfollowed, published) = Default::default();
        Self { play, world: state.world, order, handlers, included, unfollowed, published }
    }

    /// None, if the pattern cannot be worked out yet. Fails if the play's variables cannot be read.
    pub fn hosts(&self, run: &Run) -> Result<Vec<HostId>> {
        let Self { play, world, .. } = self;
        Recorder::ahead_of_turn().during(|| {
            let renderer = world.renderer(Subject::Nobody, &play.variables, &play.scope)?;
            let select = |it: Vec<_>| world.inventory.select_within(&it, run.rules.limit.as_ref());
            Ok(patterns(play, &renderer).and_then(select).unwrap_or_default())
        })
    }

    /// Whether all that is wrong is that the item of an include's loop is not known yet.
    pub fn waits_for_item(&self, mistake: &Diagnostic) -> bool {
        let mut includes = self.tasks().filter(|task| matches!(task.action, Action::Include(_)));
        (mistake.trace.undefined())
            .is_some_and(|name| includes.any(|it| loop_variables(it).contains(name)))
    }

    pub fn entries(&self) -> impl Iterator<Item = (NodeId, &Task)> {
        self.order.iter().filter_map(|id| Some((*id, &**self.play.graph.task(*id)?)))
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.entries().map(|(_, task)| task)
    }
}

/// Follows the includes of one play after another.
pub struct Surveyor<'a> {
    run: &'a Run,
    /// Without one, it follows what any host may include.
    host: Option<HostId>,
    pub unsettled: Unsettled,
    /// The includes of this play that are not to be followed again, since a file may include itself.
    followed: HashSet<String>,
    /// For one host: the play's variables as each task of this play has them.
    pub variables: HashMap<NodeId, Arc<PlayVariables>>,
}

impl<'a> Surveyor<'a> {
    pub fn new(run: &'a Run, host: Option<HostId>) -> Self {
        let (unsettled, followed, variables) = Default::default();
        Self { run, host, unsettled, followed, variables }
    }

    pub fn walk(&mut self, survey: &mut Survey) -> Result<()> {
        self.followed.clear();
        self.variables.clear();
        self.unsettled.note_prompts(&survey.play);
        self.visit(survey, survey.play.root)?;
        let (mut visited, mut known, lists) =
            (0, HashSet::new(), survey.play.handlers.lists().len());
        while let Some(list) = survey.play.handlers.lists().get(visited).cloned() {
            for &id in list.iter() {
                let Some(handler) = survey.play.graph.task(id) else { continue };
                let is_new = known.insert((handler.span.to_string(), handler.title("")));
                survey.handlers.extend(is_new.then_some(id));
                // Each use of a role gives its handlers other variables.
                if is_new || self.host.is_some() && visited < lists {
                    self.visit(survey, id)?;
                }
            }
            visited += 1;
        }
        Ok(())
    }

    fn visit(&mut self, survey: &mut Survey, id: NodeId) -> Result<()> {
        match survey.play.graph[id].clone() {
            Node::Block(block) => {
                let parts = [&block.body, &block.rescue, &block.always];
                parts.iter().flat_map(|it| it.iter()).try_for_each(|id| self.visit(survey, *id))
            }
            Node::Task(task) if matches!(task.origin, Origin::Tasks | Origin::Handlers) => {
                survey.order.push(id);
                self.variables.extend(self.host.map(|_| (id, survey.play.variables.clone())));
                self.unsettled.note(&task);
                let is_include = matches!(task.action, Action::Include(_));
                if is_include { self.follow(survey, id, &task) } else { Ok(()) }
            }
            Node::Task(_) => Ok(()),
        }
    }

    fn follow(&mut self, survey: &mut Survey, id: NodeId, task: &Task) -> Result<()> {
        let Survey { play, world, .. } = survey;
        let outlook = Outlook::new(world, self.host, play.variables.clone(), task, &self.unsettled);
        let choices = outlook.map(|it| choices::of_include(&it, &self.run.parser, play));
        let mut is_known = false;
        for choice in choices.unwrap_or_default() {
            is_known |= self.enter(survey, id, task, choice)?;
        }
        survey.unfollowed.extend((!is_known).then_some(id));
        Ok(())
    }

    /// Gives false for a guess that leads nowhere.
    fn enter(
        &mut self,
        survey: &mut Survey,
        id: NodeId,
        task: &Task,
        choice: Choice,
    ) -> Result<bool> {
        let Choice { request, certainty } = choice;
        let key = format!("{} {:?}", task.span, request.arguments);
        if !self.followed.insert(key.clone()) {
            return Ok(true);
        }
        let before = self.host.map(|_| survey.play.variables.clone());
        let included = (self.run.parser.include(&mut survey.play, &survey.world, task, &request))
            .map_err(|(Refusal::NotFound(mistake) | Refusal::Mistake(mistake))| mistake);
        if certainty == Certainty::Guess
            && included.as_ref().is_err_and(|it| it.category != Some(Category::Malformed))
        {
            self.followed.remove(&key);
            return Ok(false);
        }
        if let Some(included) = self.run.parser.go_on_after(included)? {
            survey.included.entry(id).or_default().push(included.node);
            if before.as_ref().is_some_and(|it| !Arc::ptr_eq(it, &survey.play.variables)) {
                survey.published.insert(included.node, survey.play.variables.clone());
            }
            self.visit(survey, included.node)?;
        }
        // The include may be skipped, so later tasks cannot count on what it adds. And where it is
        // met again, its tasks have other variables.
        if let Some(before) = before {
            survey.play.variables = before;
            if certainty == Certainty::Sure {
                self.followed.remove(&key);
            }
        }
        Ok(true)
    }
}
