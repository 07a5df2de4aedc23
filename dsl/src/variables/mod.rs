//! Variables: shared layers, searched by name in order of precedence.

mod definitions;
mod facts;
mod files;
mod hostvars;
mod magic;
mod precedence;
mod task;

use std::sync::Arc;

use crate::model::{PlayVariables, Scope};
pub use definitions::{Definition, Precedence};
pub use facts::{HostState, Provenance};
pub use hostvars::HostVars;
use precedence::Layers;
pub use task::Connection;
use task::OfTask;

use crate::diagnostic::{Diagnostic, Result};
use crate::inventory::{HostId, Inventory};
use crate::loader::Loader;
use crate::template::{Renderer, Templates};
use crate::value::{Map, MapMerge, Text};

/// What stays the same for a whole run.
#[derive(Clone)]
pub struct Constants {
    pub templates: Arc<Templates>,
    pub loader: Arc<Loader>,
    pub extra_variables: Arc<Map>,
    /// `ansible_version`, `ansible_check_mode` and the others that describe the run.
    pub run_variables: Map,
    /// `ansible_connection`, `ansible_user` and the like, as flags and settings give them.
    pub connection_defaults: Map,
    pub map_merge: MapMerge,
    /// Whether facts are also variables of their own, besides being in `ansible_facts`.
    pub inject_facts: bool,
}

/// All that variables can tell of a run at one moment. A clone is a cheap snapshot.
#[derive(Clone)]
pub struct World {
    pub constants: Arc<Constants>,
    pub inventory: Arc<Inventory>,
    /// `playbook_dir`, `ansible_play_hosts` and the others that change as the run goes on.
    pub progress: Arc<Map>,
    hosts: imbl::Vector<Arc<HostState>>,
    /// What `hostvars` shows in place of `hosts` while a loop runs.
    hosts_before_loop: Option<imbl::Vector<Arc<HostState>>>,
    seen_files: Arc<files::SeenFiles>,
}

/// Whose variables are wanted.
#[derive(Clone, Debug)]
pub enum Subject {
    /// No host has been chosen yet.
    Nobody,
    Host(HostId),
    /// A host that `delegate_to` names and the inventory does not.
    Stranger(Text),
}

impl World {
    pub fn new(constants: Constants, inventory: Inventory) -> Self {
        Self {
            constants: Arc::new(constants),
            inventory: Arc::new(inventory),
            progress: Arc::default(),
            hosts: imbl::Vector::new(),
            hosts_before_loop: None,
            seen_files: Arc::default(),
        }
    }

    /// A copy for the items of a loop. What one sets, the next sees, but not through `hostvars`.
    pub fn for_loop(&self) -> Self {
        Self { hosts_before_loop: Some(self.hosts.clone()), ..self.clone() }
    }

    /// Has `vars_files` read again when next needed, since a task may have written one of them.
    pub fn forget_files(&mut self) {
        self.seen_files = Arc::default();
    }

    /// The variables that are set in `scope`. This fails only if `vars_files` cannot be read.
    pub fn renderer(
        &self,
        subject: Subject,
        play: &Arc<PlayVariables>,
        scope: &Scope,
    ) -> Result<Renderer> {
        Ok(self.layers(subject, play, scope)?.into_renderer())
    }

    /// What a running task sees: those, and `ansible_host` and its kin even where they are unset.
    pub fn task_renderer(
        &self,
        subject: Subject,
        connection: Connection<Subject>,
        play: &Arc<PlayVariables>,
        scope: &Scope,
    ) -> Result<Renderer> {
        let connection = match connection {
            Connection::Unknown => Connection::Unknown,
            Connection::Own => Connection::Own,
            Connection::Delegate(host) => Connection::Delegate(self.layers(host, play, scope)?),
        };
        let variables = OfTask { own: self.layers(subject, play, scope)?, connection };
        Ok(Renderer::new(self.constants.templates.clone(), Arc::new(variables)))
    }

    /// Every place that sets a variable of [`Self::renderer`], the winner first.
    pub fn definitions(
        &self,
        subject: Subject,
        play: &Arc<PlayVariables>,
        scope: &Scope,
        name: &str,
    ) -> Result<Vec<Definition>> {
        Ok(self.layers(subject, play, scope)?.definitions(name))
    }

    /// Gives a host the facts that a cache has of it, unless the run knows better.
    pub fn seed_facts(&mut self, host: HostId, read: impl FnOnce(&Text) -> Option<Map>) {
        if self.host(host).is_none_or(|it| it.facts().is_empty())
            && let Some(facts) = read(self.inventory.name(host))
        {
            let maps = self.constants.map_merge;
            self.host_mut(host).add_facts(&facts, maps);
        }
    }

    pub fn hostvars(&self, scope: &Scope) -> HostVars {
        HostVars::of(&self.seen_from(scope))
    }

    fn layers(&self, subject: Subject, play: &Arc<PlayVariables>, scope: &Scope) -> Result<Layers> {
        let mut layers = Layers::in_play(self.seen_from(scope), subject, play.clone(), scope);
        layers.load_files()?;
        Ok(layers)
    }

    fn seen_from(&self, scope: &Scope) -> Arc<Self> {
        let mut world = self.clone();
        if let Some(inventory) = self.inventory.for_search_path(scope.search_path()) {
            world.inventory = inventory;
        }
        Arc::new(world)
    }

    pub fn host(&self, host: HostId) -> Option<&HostState> {
        self.hosts.get(host.index()).map(|state| &**state)
    }

    pub fn host_mut(&mut self, host: HostId) -> &mut HostState {
        while self.hosts.len() <= host.index() {
            self.hosts.push_back(Arc::default());
        }
        Arc::make_mut(&mut self.hosts[host.index()])
    }
}

/// Refuses a name that a template could not refer to.
pub fn check_name(name: &str) -> Result<()> {
    const RESERVED: &[&str] = &["true", "false", "none", "True", "False", "None", "not"];
    let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if is_identifier && !RESERVED.contains(&name) {
        return Ok(());
    }
    Err(Diagnostic::new(format!("Invalid variable name '{name}'."))
        .with_help("a variable name is made of ASCII letters, digits and underscores, and starts with no digit"))
}
