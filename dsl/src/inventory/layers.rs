//! A host's variables: shared maps in order of precedence, searched by name and never merged.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

use itertools::Itertools;

use super::edit::{DEFAULT_PRIORITY, PRIORITY};
use super::folders::Folder;
use super::rules::{Place, Tier, Whose};
use super::{Entity, GroupId, HostId, Inventory};
use crate::diagnostic::Result;
use crate::template;
use crate::value::{Assignment, Map, MapMerge, Text, Value, assignments, merged, winner};

/// From the weakest to the strongest.
type Layers = Vec<Arc<Map>>;

/// The key `None` stands for any host that is not in the inventory.
pub(super) type LayerCache =
    RwLock<HashMap<Option<HostId>, Result<Layers>, foldhash::fast::RandomState>>;

/// Whose variables a layer holds, and where they are kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    /// Absent for the host's own.
    group: Option<Text>,
    place: Place,
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owner = if self.group.is_some() { "group" } else { "host" };
        match self.place {
            Place::Sources => write!(f, "inventory {owner} vars"),
            Place::BesideSources => write!(f, "inventory {owner}_vars"),
            Place::BesidePlaybook => write!(f, "playbook {owner}_vars"),
        }?;
        self.group.iter().try_for_each(|group| write!(f, " ({group})"))
    }
}

impl Inventory {
    /// Reads the variable files that a host needs. If one cannot be read, every variable of the
    /// host is that error.
    pub fn load_variables(&self, host: HostId) -> Result<()> {
        self.with_layers(Some(host), |_| ())
    }

    pub fn variable(&self, host: HostId, name: &str, maps: MapMerge) -> Option<Value> {
        self.look_up(Some(host), name, maps)
    }

    /// For a host that is not in the inventory, which has the variables of `all`.
    pub(crate) fn stranger_variable(&self, name: &str, maps: MapMerge) -> Option<Value> {
        self.look_up(None, name, maps)
    }

    /// Each value that the inventory gives a variable of this host, the winner first.
    pub(crate) fn assignments(&self, host: HostId, name: &str) -> Vec<(Standing, Assignment)> {
        let layers = self.layers(Some(host)).unwrap_or_default();
        let of_layer = |(standing, layer): (Standing, Arc<Map>)| {
            assignments(&layer, name).into_iter().map(move |it| (standing.clone(), it))
        };
        layers.into_iter().rev().flat_map(of_layer).collect()
    }

    pub fn variable_names(&self, host: HostId) -> Vec<Text> {
        let names = |layers: &[Arc<Map>]| {
            let keys = layers.iter().flat_map(|layer| layer.keys());
            keys.filter_map(Value::as_text).unique().cloned().collect()
        };
        self.with_layers(Some(host), names).unwrap_or_default()
    }

    /// All of a host's variables in one map, for showing them.
    pub(crate) fn merged_variables(&self, host: HostId) -> Result<Map> {
        self.with_layers(Some(host), |layers| self.merged(layers))
    }

    /// What is set on the host itself, and not on its groups.
    pub fn own_host_variables(&self, host: HostId) -> Result<Map> {
        let mut layers = vec![self.host(host).variables.clone()];
        add_files(&mut layers, self.all_folders(), &[Entity::Host(self.name(host))])?;
        Ok(self.merged(&layers))
    }

    /// What is set on the group itself, and not on its ancestors.
    pub fn own_group_variables(&self, id: GroupId) -> Result<Map> {
        let group = self.group(id);
        let mut layers = vec![group.variables.clone()];
        add_files(&mut layers, self.all_folders(), &[Entity::Group(&group.name)])?;
        let mut variables = self.merged(&layers);
        if group.priority != DEFAULT_PRIORITY {
            variables.insert(PRIORITY.into(), group.priority.into());
        }
        Ok(variables)
    }

    /// A host's variables while sources are still being read, with the files of `folders`.
    pub(super) fn variables_so_far(&self, id: HostId, folders: &[Arc<Folder>]) -> Result<Map> {
        let (host, groups) = (self.host(id), self.ranked_groups(id));
        let mut layers = groups.iter().map(|id| self.group(*id).variables.clone()).collect();
        add_files(&mut layers, folders, &self.entities(&groups))?;
        layers.extend([host.origin.clone(), host.variables.clone()]);
        add_files(&mut layers, folders, &[Entity::Host(self.name(id))])?;
        Ok(self.merged(&layers))
    }

    fn look_up(&self, host: Option<HostId>, name: &str, maps: MapMerge) -> Option<Value> {
        let found = self.with_layers(host, |layers| {
            winner(layers.iter().rev().filter_map(|layer| layer.get(name).cloned()), maps)
        });
        found.unwrap_or_else(|mistake| Some(template::Error::from(mistake).into()))
    }

    fn with_layers<T>(
        &self,
        host: Option<HostId>,
        read: impl FnOnce(&[Arc<Map>]) -> T,
    ) -> Result<T> {
        let cache = &self.derived.layers;
        let read = |layers: &Result<Layers>| layers.as_deref().map(read).map_err(Clone::clone);
        if let Some(layers) = cache.read().unwrap_or_else(PoisonError::into_inner).get(&host) {
            return read(layers);
        }
        let layers = self.layers(host).map(|all| all.into_iter().map(|(_, layer)| layer).collect());
        read(cache.write().unwrap_or_else(PoisonError::into_inner).entry(host).or_insert(layers))
    }

    fn layers(&self, host: Option<HostId>) -> Result<Vec<(Standing, Arc<Map>)>> {
        let mut others = host.map(|host| self.ranked_groups(host)).unwrap_or_default();
        others.retain(|group| *group != GroupId::ALL);
        let mut layers = Vec::new();
        let mut add = |group: Option<&Text>, place, layer: &Arc<Map>| {
            if !layer.is_empty() {
                layers.push((Standing { group: group.cloned(), place }, layer.clone()));
            }
        };
        for Tier(whose, place) in &self.shared.rules.tiers {
            let groups = match whose {
                Whose::All => &[GroupId::ALL],
                Whose::Groups => &others[..],
            };
            let groups = groups.iter().map(|id| self.group(*id));
            if *place == Place::Sources {
                groups.clone().for_each(|group| add(Some(&group.name), *place, &group.variables));
            }
            for (folder, group) in self.folders_at(*place).iter().cartesian_product(groups) {
                let files = folder.variables(Entity::Group(&group.name))?;
                files.iter().for_each(|file| add(Some(&group.name), *place, file));
            }
        }
        if let Some(id) = host {
            add(None, Place::Sources, &self.host(id).origin);
            add(None, Place::Sources, &self.host(id).variables);
            for place in [Place::BesideSources, Place::BesidePlaybook] {
                for folder in self.folders_at(place) {
                    let files = folder.variables(Entity::Host(self.name(id)))?;
                    files.iter().for_each(|file| add(None, place, file));
                }
            }
        }
        Ok(layers)
    }

    fn folders_at(&self, place: Place) -> &[Arc<Folder>] {
        match place {
            Place::Sources => &[],
            Place::BesideSources => &self.source_folders,
            Place::BesidePlaybook => &self.playbook_folders,
        }
    }

    /// A child beats its parent; among equals priority decides, and then the name.
    fn ranked_groups(&self, host: HostId) -> Vec<GroupId> {
        let mut groups = self.groups_of(host);
        groups.sort_by_cached_key(|id| {
            let group = self.group(*id);
            (group.depth, group.priority, &group.name)
        });
        groups
    }

    fn entities(&self, groups: &[GroupId]) -> Vec<Entity<'_>> {
        groups.iter().map(|group| Entity::Group(self.group_name(*group))).collect()
    }

    fn all_folders(&self) -> impl Iterator<Item = &Arc<Folder>> {
        self.source_folders.iter().chain(&*self.playbook_folders)
    }

    fn merged(&self, layers: &[Arc<Map>]) -> Map {
        merged(layers.iter().cloned(), self.shared.loader.settings().map_merge())
    }
}

fn add_files<'a>(
    layers: &mut Layers,
    folders: impl IntoIterator<Item = &'a Arc<Folder>>,
    entities: &[Entity],
) -> Result<()> {
    for (folder, entity) in folders.into_iter().cartesian_product(entities) {
        layers.extend(folder.variables(*entity)?);
    }
    Ok(())
}
