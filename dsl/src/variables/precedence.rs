//! Which definition of a variable wins.

use std::sync::Arc;

use itertools::Itertools;

use super::facts::Assignments;
use super::files::FileEntry;
use super::{Definition, HostState, Precedence, Subject, World};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{PlayVariables, Scope, Written};
use crate::template::{Error, Renderer, Variables};
use crate::value::{Assignment, Map, Text, Value, assignments, winner};

/// These magic variables rank with a host's facts, so a playbook may set them.
const OF_A_HOST: [&str; 4] =
    ["ansible_facts", "group_names", "inventory_hostname", "inventory_hostname_short"];

/// The layers that one host sees from one place in a play, or from outside any play.
#[derive(Clone)]
pub(super) struct Layers {
    pub world: Arc<World>,
    pub subject: Subject,
    pub place: Option<Box<Place>>,
}

#[derive(Clone)]
pub(super) struct Place {
    pub play: Arc<PlayVariables>,
    pub scope: Scope,
    files: Vec<Arc<Map>>,
}

enum Layer<'a> {
    Absent,
    Map(&'a Map),
    Files(&'a [Arc<Map>]),
    Assigned(&'a Assignments),
    Inventory,
}

impl Layers {
    /// The order of precedence, from the winner down. Most magic variables come before them all.
    #[rustfmt::skip]
    fn in_order(&self) -> [(Precedence, Layer<'_>); 14] {
        use Precedence::*;
        let constants = &self.world.constants;
        let (place, host) = (self.place.as_deref(), self.host_state());
        let (play, scope) = (place.map(|place| &*place.play), place.map(|place| &place.scope));
        let role = scope.and_then(|scope| scope.role.as_deref());
        let facts = host.filter(|_| constants.inject_facts);
        [
            (Extra,             Layer::Map(&constants.extra_variables)),
            (IncludeParameters, scope.map_or(Layer::Absent, |it| Layer::Map(&it.include_parameters))),
            (RoleParameters,    role .map_or(Layer::Absent, |it| Layer::Map(&it.parameters))),
            (Assigned,          host .map_or(Layer::Absent, |it| Layer::Assigned(&it.assigned))),
            (IncludeVars,       host .map_or(Layer::Absent, |it| Layer::Assigned(&it.included))),
            (Task,              scope.map_or(Layer::Absent, |it| Layer::Map(&it.variables))),
            (Role,              role .map_or(Layer::Absent, |it| Layer::Map(&it.variables))),
            (OtherRoles,        play .map_or(Layer::Absent, |it| Layer::Map(&it.role_variables))),
            (PlayFiles,         place.map_or(Layer::Absent, |it| Layer::Files(&it.files))),
            (Play,              play .map_or(Layer::Absent, |it| Layer::Map(&it.own))),
            (Facts,             facts.map_or(Layer::Absent, |it| Layer::Map(&it.injected))),
            (Inventory,         Layer::Inventory),
            (Defaults,          role .map_or(Layer::Absent, |it| Layer::Map(&it.defaults))),
            (OtherDefaults,     play .map_or(Layer::Absent, |it| Layer::Map(&it.role_defaults))),
        ]
    }

    pub fn in_play(
        world: Arc<World>,
        subject: Subject,
        play: Arc<PlayVariables>,
        scope: &Scope,
    ) -> Self {
        Self {
            world,
            subject,
            place: Some(Box::new(Place { play, scope: scope.clone(), files: Vec::new() })),
        }
    }

    pub fn into_renderer(self) -> Renderer {
        Renderer::new(self.world.constants.templates.clone(), Arc::new(self))
    }

    /// The names in `vars_files` may depend on the host, and on the files before them.
    pub fn load_files(&mut self) -> Result<()> {
        let Some(play) = self.place.as_ref().map(|place| place.play.clone()) else { return Ok(()) };
        for entry in &play.files {
            let (loader, seen) = (&self.world.constants.loader, &self.world.seen_files);
            match play.read_file(entry, loader, seen, || self.clone().into_renderer())? {
                FileEntry::Read(file) => {
                    self.place.iter_mut().for_each(|place| place.files.push(file.clone()))
                }
                _ if !matches!(self.subject, Subject::Host(_)) => {}
                // Ansible passes over it in silence, and playbooks name optional files that way.
                FileEntry::NotFound => {
                    let message = format!("vars file {} was not found", entry.value);
                    loader.warn(Diagnostic::new(message).at(&entry.span));
                }
                FileEntry::Undefined(cause) => self.pass_over(entry, &cause)?,
            }
        }
        Ok(())
    }

    /// A name in `vars_files` may wait for a fact, but only until facts have been gathered.
    fn pass_over(&self, entry: &Written, cause: &Error) -> Result<()> {
        let name = &entry.value;
        if self.host_state().is_some_and(|host| host.facts().contains_key("module_setup")) {
            let message = format!("Cannot render the vars_files item '{name}': {cause}");
            return Err(Diagnostic::new(message).at(&entry.span));
        }
        let message = format!("skipping the vars_files item '{name}' for now: {cause}");
        self.world.constants.loader.warn(Diagnostic::new(message).at(&entry.span));
        Ok(())
    }

    pub fn host_state(&self) -> Option<&HostState> {
        match self.subject {
            Subject::Host(host) => self.world.host(host),
            _ => None,
        }
    }

    fn overriding(&self, name: &str) -> Option<Value> {
        if !OF_A_HOST.contains(&name) {
            return None;
        }
        let mut above = self.in_order().into_iter().take_while(|(it, _)| *it < Precedence::Facts);
        above.find_map(|(_, layer)| self.find(&layer, name))
    }

    /// All that [`Self::get`] chooses from, in its order. A place that two layers hold counts once.
    pub fn definitions(&self, name: &str) -> Vec<Definition> {
        let mut all: Vec<Definition> = Vec::new();
        for (precedence, layer) in self.in_order() {
            for definition in self.definitions_in(precedence, &layer, name) {
                if definition.span.is_none() || all.iter().all(|it| it.span != definition.span) {
                    all.push(definition);
                }
            }
        }
        if let Some(value) = self.magic(name) {
            let beats_magic =
                |it: &Definition| OF_A_HOST.contains(&name) && it.precedence < Precedence::Facts;
            let magic = Definition::new(Precedence::Magic, Assignment { span: None, value });
            all.insert(all.partition_point(beats_magic), magic);
        }
        all
    }

    fn definitions_in(
        &self,
        precedence: Precedence,
        layer: &Layer<'_>,
        name: &str,
    ) -> Vec<Definition> {
        let found = match (layer, &self.subject) {
            (Layer::Map(map), _) => assignments(map, name),
            (Layer::Files(files), _) => {
                files.iter().rev().flat_map(|it| assignments(it, name)).collect()
            }
            (Layer::Inventory, Subject::Host(host)) => {
                let define = |(standing, it)| Definition {
                    standing: Some(standing),
                    ..Definition::new(precedence, it)
                };
                return self
                    .world
                    .inventory
                    .assignments(*host, name)
                    .into_iter()
                    .map(define)
                    .collect();
            }
            _ => {
                Vec::from_iter(self.find(layer, name).map(|value| Assignment { span: None, value }))
            }
        };
        found.into_iter().map(|it| Definition::new(precedence, it)).collect()
    }

    fn find(&self, layer: &Layer<'_>, name: &str) -> Option<Value> {
        let (inventory, maps) = (&self.world.inventory, self.world.constants.map_merge);
        match (layer, &self.subject) {
            (Layer::Absent, _) | (Layer::Inventory, Subject::Nobody) => None,
            (Layer::Map(map), _) => map.get(name).cloned(),
            (Layer::Assigned(map), _) => map.get(name).cloned(),
            (Layer::Files(files), _) => {
                winner(files.iter().rev().filter_map(|file| file.get(name).cloned()), maps)
            }
            (Layer::Inventory, Subject::Host(host)) => inventory.variable(*host, name, maps),
            (Layer::Inventory, Subject::Stranger(_)) => inventory.stranger_variable(name, maps),
        }
    }

    fn names_in(&self, layer: &Layer<'_>) -> Vec<Text> {
        let keys = |map: &Map| map.keys().filter_map(Value::as_text).cloned().collect_vec();
        match (layer, &self.subject) {
            (Layer::Map(map), _) => keys(map),
            (Layer::Assigned(map), _) => map.names(),
            (Layer::Files(files), _) => files.iter().flat_map(|file| keys(file)).collect(),
            (Layer::Inventory, Subject::Host(host)) => self.world.inventory.variable_names(*host),
            (Layer::Absent | Layer::Inventory, _) => Vec::new(),
        }
    }
}

impl Variables for Layers {
    fn get(&self, name: &str) -> Option<Value> {
        self.overriding(name).or_else(|| self.magic(name)).or_else(|| {
            let layers = self.in_order();
            winner(
                layers.iter().filter_map(|(_, layer)| self.find(layer, name)),
                self.world.constants.map_merge,
            )
        })
    }

    fn names(&self) -> Vec<Text> {
        let layers = self.in_order();
        layers
            .iter()
            .rev()
            .flat_map(|(_, layer)| self.names_in(layer))
            .chain(self.magic_names())
            .unique()
            .collect()
    }
}
