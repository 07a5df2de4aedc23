//! Finds the tasks that a run is sure to reach, so that what they lack stops it before its first change.
//!
//! In doubt a task is not sure: the run itself will report what it meets.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dsl::diagnostic::{Category, Result};
use dsl::inventory::HostId;
use dsl::model::{Action, Keyword, Meta, Node, NodeId, Origin, Play, Task};
use dsl::parser::{self, IncludeRequest, Parser, Refusal};
use dsl::template::Recorder;
use dsl::value::{Map, Text, Value};
use dsl::variables::{Subject, World};
use engine_core::Property;
use execute::actions;
use plugins::{Catalog, Route};
use strategy::{Gathering, RunState};

use super::needs::Needs;
use crate::run::{Run, pace, patterns};

impl Run {
    /// Fails with what is sure to stop the run halfway.
    pub fn foresee(&self) -> Result<()> {
        if self.options.start_at_task.is_some() || self.options.step {
            return Ok(());
        }
        let catalog = Arc::new(Preview::of(self.project().catalog.clone()));
        let parser = Parser {
            loader: self.parser.loader.clone(),
            catalog: catalog.clone(),
            options: self.parser.options.clone(),
        };
        let mut walk = Walk {
            run: self,
            parser,
            catalog,
            needs: Needs::new(self),
            followed: HashSet::new(),
            knows_hosts: true,
        };
        let mut state = RunState::new(self.world.clone());
        // Such a recorder lets no template start a command.
        Recorder::ahead_of_turn().during(|| {
            self.plays().try_for_each(|play| {
                state.enter_play(&play.variables.folder);
                walk.play(play.clone(), &state.world)
            })
        })
    }
}

struct Walk<'a> {
    run: &'a Run,
    parser: Parser,
    catalog: Arc<Preview>,
    needs: Needs<'a>,
    /// The places of the includes that have been read, since a file may include itself.
    followed: HashSet<String>,
    /// Whether the hosts, and how they are reached, are still as the inventory has them.
    knows_hosts: bool,
}

/// A play on its way through the walk.
struct Stage<'a> {
    play: Play,
    world: &'a World,
    /// Those that are sure to get this far.
    hosts: Vec<HostId>,
}

impl Walk<'_> {
    fn play(&mut self, play: Play, world: &World) -> Result<()> {
        self.knows_hosts &= play.header.prompts.is_empty();
        let hosts = self.hosts_of(&play, world)?;
        let root = play.root;
        self.node(&mut Stage { play, world, hosts }, root, Reach::Sure)
    }

    fn hosts_of(&self, play: &Play, world: &World) -> Result<Vec<HostId>> {
        let Ok(renderer) = world.renderer(Subject::Nobody, &play.variables, &play.scope) else {
            return Ok(Vec::new());
        };
        if !play.header.strategy.as_ref().is_some_and(|it| it.value.needs_rendering()) {
            pace(play, &self.run.rules, &renderer)?;
        }
        let (inventory, patterns) =
            (&world.inventory, patterns(play, &renderer).unwrap_or_default());
        // A pattern that only a later inventory matches must not be warned of now.
        let is_known =
            |name: &String| inventory.find_group(name).is_some() || inventory.find(name).is_some();
        let can_select =
            !patterns.is_empty() && (self.knows_hosts || patterns.iter().all(is_known));
        let selected =
            can_select.then(|| inventory.select_within(&patterns, self.run.rules.limit.as_ref()));
        Ok(selected.and_then(Result::ok).unwrap_or_default())
    }

    fn node(&mut self, stage: &mut Stage, id: NodeId, reach: Reach) -> Result<()> {
        match stage.play.graph[id].clone() {
            Node::Block(block) => {
                let body = if block.rescue.is_empty() { reach } else { Reach::Doubtful };
                for (nodes, reach) in
                    [(block.body, body), (block.rescue, Reach::Doubtful), (block.always, reach)]
                {
                    nodes.iter().try_for_each(|id| self.node(stage, *id, reach))?;
                }
                Ok(())
            }
            Node::Task(task) if !self.run.rules.tags.selects(&task.tags) => Ok(()),
            Node::Task(task) if task.origin == Origin::Tasks => self.task(stage, &task, reach),
            Node::Task(task)
                if task.origin == Origin::FactGathering && self.gathers(&stage.play) =>
            {
                self.task(stage, &task, reach)
            }
            Node::Task(_) => Ok(()),
        }
    }

    fn gathers(&self, play: &Play) -> bool {
        let is_usual = self.run.rules.gathering == Gathering::Implicit;
        play.header
            .gather_facts
            .as_ref()
            .map_or(is_usual, |it| is_usual && it.value.to_flag() == Some(true))
    }

    fn task(&mut self, stage: &mut Stage, task: &Task, reach: Reach) -> Result<()> {
        let mut ignores = task.keywords().all(Keyword::IgnoreErrors);
        let is_met = reach == Reach::Sure
            && !stage.hosts.is_empty()
            && ignores.all(|it| it.value.to_flag() == Some(false));
        let has_items = |items: &Value| items.as_list().is_some_and(|it| !it.is_empty());
        let is_sure = is_met
            && !task.keywords().has(Keyword::When)
            && task.looping.as_ref().is_none_or(|it| has_items(&it.items.value));
        if is_met && !self.catalog.may_have_more() {
            self.needs.of_first_condition(task)?;
        }
        match task.action {
            Action::Meta(Meta::EndBatch | Meta::EndHost | Meta::EndPlay | Meta::EndRole) => {
                stage.hosts.clear()
            }
            Action::Meta(meta) => self.knows_hosts &= meta != Meta::RefreshInventory,
            Action::Include(_) => {
                match is_sure.then(|| self.follow(stage, task)).transpose()?.flatten() {
                    Some(included) => self.node(stage, included, reach)?,
                    // It may bring plugins, change the inventory, or end the play.
                    None => {
                        stage.hosts.clear();
                        self.knows_hosts = false;
                        self.catalog.expect_more();
                    }
                }
            }
            Action::Module => {
                if is_sure {
                    self.needs.of_module(task)?;
                    self.needs.prepare_for(task);
                    if !self.catalog.may_have_more() {
                        self.needs.of_templates(task)?;
                        if self.knows_hosts {
                            self.needs.of_connection(
                                task,
                                &stage.play,
                                stage.world,
                                &stage.hosts,
                            )?;
                        }
                    }
                }
                self.note_effects(task);
            }
        }
        Ok(())
    }

    fn note_effects(&mut self, task: &Task) {
        let arguments = &task.arguments;
        let may_steer =
            |name: &Value| name.needs_rendering() || name.to_string().starts_with("ansible_");
        self.knows_hosts &=
            match self.catalog.whole.route(&task.action_name, &task.scope.collections()) {
                Ok(Route::Native(name)) if actions::has(&name, Property::SetsVariables) => {
                    arguments.templated.is_empty() && !arguments.named.keys().any(may_steer)
                }
                Ok(Route::Native(name)) => !actions::has(&name, Property::ChangesHosts),
                Ok(Route::Bridge(bridged)) => bridged.action.is_none(),
                Err(_) => false,
            };
        // `ansible-galaxy`, by a command or by a module, may install what a later task needs.
        let words = [Value::from(&task.action_name), arguments.named.clone().into()];
        if words.iter().any(|it| it.to_string().contains("galaxy")) {
            self.catalog.expect_more();
        }
    }

    /// An earlier task may yet write the file, so of its mistakes only a missing collection counts.
    fn follow(&mut self, stage: &mut Stage, task: &Task) -> Result<Option<NodeId>> {
        let mut arguments = task.arguments.named.clone();
        arguments.shift_remove("apply");
        let is_written_out =
            task.arguments.templated.is_empty() && !arguments.values().any(Value::needs_rendering);
        if !is_written_out || !self.followed.insert(task.span.to_string()) {
            return Ok(None);
        }
        let request = IncludeRequest { arguments, loop_variables: Map::default() };
        match self.parser.include(&mut stage.play, stage.world, task, &request) {
            // With its own plugins, its names may mean something else than they do now.
            Ok(included) => Ok(Some(included.node).filter(|_| !self.catalog.may_have_more())),
            Err(Refusal::Mistake(mistake))
                if mistake.category == Some(Category::MissingCollection)
                    && !self.catalog.may_have_more() =>
            {
                Err(mistake)
            }
            Err(_) => Ok(None),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Sure,
    /// It may not be reached, or its failure may be rescued.
    Doubtful,
}

/// The catalog for reading includes early. It adds no plugin folder before its time.
struct Preview {
    whole: Arc<Catalog>,
    may_have_more: AtomicBool,
}

impl Preview {
    fn of(whole: Arc<Catalog>) -> Self {
        Self { whole, may_have_more: AtomicBool::new(false) }
    }

    /// Whether plugins may exist by the time of a task that do not exist now.
    fn may_have_more(&self) -> bool {
        self.may_have_more.load(Relaxed)
    }

    fn expect_more(&self) {
        self.may_have_more.store(true, Relaxed);
    }
}

impl parser::Catalog for Preview {
    fn check(&self, module: &str, collections: &[Text]) -> std::result::Result<(), String> {
        self.whole.check(module, collections)
    }

    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    fn add_plugin_folder(&self, folder: &Path) {
        if plugins::brings_plugins(folder) {
            self.expect_more();
        }
    }

    fn collection(&self, name: &str) -> Option<PathBuf> {
        self.whole.collection(name)
    }
}
