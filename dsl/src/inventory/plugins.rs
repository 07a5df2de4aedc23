//! What the caller supplies to an inventory: programs, and plugins that are not built in.

use std::path::Path;

use super::Inventory;
use crate::diagnostic::{Diagnostic, Result};
use crate::template::Renderer;
use crate::value::{Map, Value};

/// A host or a group, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entity<'a> {
    Host(&'a str),
    Group(&'a str),
}

/// What a folder of variables lies beside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Inventory,
    Playbook,
}

/// Whether an inventory plugin may answer from its cache. Either way it may write to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PluginCache {
    Use,
    Bypass,
}

/// A source that is offered to an inventory plugin.
pub struct Offer<'a> {
    pub source: &'a str,
    /// What the earlier sources gave.
    pub so_far: &'a Inventory,
    pub extra_variables: Renderer,
    pub cache: PluginCache,
}

pub trait Plugins: Send + Sync {
    /// Whether a source is a program, which prints the inventory.
    fn is_script(&self, _path: &Path) -> bool {
        false
    }

    /// What an inventory script prints.
    fn run_script(&self, path: &Path, _arguments: &[&str]) -> Result<Vec<u8>> {
        Err(Diagnostic::new(format!("Cannot run the inventory script {}.", path.display())))
    }

    /// What the inventory plugin `name` adds, in the format that scripts print. Nothing if the
    /// plugin does not take such a source.
    fn inventory(&self, name: &str, _offer: Offer) -> Result<Option<Value>> {
        Err(Diagnostic::new(format!("The inventory plugin '{name}' was not found.")))
    }

    /// What the vars plugins other than `host_group_vars` give. It is asked once for each
    /// folder and entity.
    fn variables(&self, _folder: &Path, _stage: Stage, _entity: Entity) -> Result<Option<Map>> {
        Ok(None)
    }

    /// The facts that an earlier run has cached for a host.
    fn cached_facts(&self, _host: &str) -> Option<Map> {
        None
    }
}

pub struct NoPlugins;

impl Plugins for NoPlugins {}
