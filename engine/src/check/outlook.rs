//! What a task's templates give before the run, and whether the run can make that anything else.

use std::collections::HashSet;
use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::model::{Play, PlayVariables, Task};
use dsl::template::{Recorder, Renderer, Whose};
use dsl::value::{Map, Text, Value};
use dsl::variables::{Precedence, Subject, World};
use engine_core::Property;
use execute::actions;

/// A longer loop is treated as one that cannot be worked out.
const MAX_PASSES: usize = 100;
const OF_THE_LAYOUT: [&str; 4] = ["role_path", "role_name", "ansible_role_name", "playbook_dir"];

/// The variables that the tasks so far may have set.
#[derive(Default)]
pub struct Unsettled {
    names: HashSet<Text>,
    has_loaded_files: bool,
}

impl Unsettled {
    pub fn note_prompts(&mut self, play: &Play) {
        self.names.extend(play.header.prompts.iter().map(|prompt| prompt.name.clone()));
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn note(&mut self, task: &Task) {
        let sets_variables = actions::has(&task.action_name, Property::SetsVariables);
        let facts = task.arguments.named.keys().filter(|_| sets_variables).map(Value::to_text);
        self.names.extend(facts.chain(task.register.names()).chain(loop_variables(task)));
        self.has_loaded_files |= actions::has(&task.action_name, Property::LoadsVariables);
    }
}

/// The name of a loop's item, and then that of its index.
pub fn loop_variables(task: &Task) -> Vec<Text> {
    let Some(control) = task.looping.as_ref().map(|it| &it.control) else { return Vec::new() };
    let item = control.loop_var.as_ref().map_or("item".into(), |it| it.value.to_text());
    [item].into_iter().chain(control.index_var.iter().map(|it| it.value.to_text())).collect()
}

/// From the firmest down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Footing {
    /// It reads only where the task is, as `role_path` says.
    Layout,
    /// It also reads variables that neither a host nor an earlier task can change.
    Settled,
    Open,
}

#[derive(Clone)]
pub struct Outlook<'a> {
    pub task: &'a Task,
    pub renderer: Renderer,
    pub world: &'a World,
    host: Option<HostId>,
    play: Arc<PlayVariables>,
    unsettled: &'a Unsettled,
    /// The variables of one pass of the task's loop, and how firm its items are.
    pub item: Map,
    item_footing: Footing,
}

impl<'a> Outlook<'a> {
    pub fn new(
        world: &'a World,
        host: Option<HostId>,
        play: Arc<PlayVariables>,
        task: &'a Task,
        unsettled: &'a Unsettled,
    ) -> Option<Self> {
        let renderer =
            world.renderer(host.map_or(Subject::Nobody, Subject::Host), &play, &task.scope);
        Some(Self {
            task,
            renderer: renderer.ok()?,
            world,
            host,
            play,
            unsettled,
            item: Map::default(),
            item_footing: Footing::Open,
        })
    }

    /// One for each item, if the task has a loop whose items can be worked out.
    pub fn passes(&self) -> Option<Vec<Self>> {
        let (looping, names) = (self.task.looping.as_ref()?, loop_variables(self.task));
        let (items, footing) = self.evaluate(|renderer| match &looping.lookup {
            None => renderer.render(&looping.items.value).ok()?.as_list().map(<[_]>::to_vec),
            Some(lookup) => {
                let action = self.task.short_action();
                plugins::lookups::loop_items(renderer, lookup, &looping.items.value, action).ok()
            }
        })?;
        let pass = |(index, item): (usize, &Value)| {
            let item: Map =
                names.iter().map(Value::from).zip([item.clone(), index.into()]).collect();
            let (renderer, item_footing) =
                (self.renderer.with(item.clone()), footing.max(Footing::Settled));
            Self { renderer, item, item_footing, ..self.clone() }
        };
        (1..=MAX_PASSES)
            .contains(&items.len())
            .then(|| items.iter().enumerate().map(pass).collect())
    }

    pub fn render(&self, value: &Value) -> Option<(Value, Footing)> {
        self.evaluate(|renderer| renderer.render(value).ok())
    }

    /// No command starts, and no server is asked.
    fn evaluate<T>(&self, work: impl FnOnce(&Renderer) -> Option<T>) -> Option<(T, Footing)> {
        let recorder = Recorder::ahead_of_turn();
        let value = recorder.during(|| work(&self.renderer))?;
        let reads = recorder.reads();
        let is_pure =
            reads.files.is_empty() && reads.environment.is_empty() && reads.outside.is_empty();
        let footings = reads.variables.iter().map(|(whose, name)| match whose {
            Whose::Own => self.footing_of(name),
            _ => Footing::Open,
        });
        Some((
            value,
            footings.fold(if is_pure { Footing::Layout } else { Footing::Open }, Ord::max),
        ))
    }

    fn footing_of(&self, name: &Text) -> Footing {
        if self.item.contains_key(name.as_str()) {
            return self.item_footing;
        }
        let subject = self.host.map_or(Subject::Nobody, Subject::Host);
        let definitions = self.world.definitions(subject, &self.play, &self.task.scope, name);
        let Some(winner) = definitions.ok().and_then(|all| Some(all.first()?.precedence)) else {
            return Footing::Open;
        };
        let is_open = winner > Precedence::Extra && self.unsettled.has(name)
            || winner > Precedence::IncludeVars && self.unsettled.has_loaded_files
            || winner >= Precedence::Facts && self.host.is_none();
        match winner {
            Precedence::Magic if OF_THE_LAYOUT.contains(&name.as_str()) => Footing::Layout,
            // Facts, groups and the flags of the run are still to come.
            Precedence::Magic if !name.starts_with("inventory_hostname") => Footing::Open,
            _ if is_open => Footing::Open,
            _ => Footing::Settled,
        }
    }
}
