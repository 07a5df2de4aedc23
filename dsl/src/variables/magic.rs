//! The variables that the engine defines.

use std::sync::Arc;

use itertools::Itertools;

use super::Subject;
use super::hostvars::HostVars;
use super::precedence::{Layers, Place};
use crate::model::Role;
use crate::value::{Text, Value};

/// Every name that [`Layers::magic`] may work out.
const COMPUTED: &[&str] = &[
    "ansible_collection_name",
    "ansible_dependent_role_names",
    "ansible_facts",
    "ansible_parent_role_names",
    "ansible_parent_role_paths",
    "ansible_play_role_names",
    "ansible_role_name",
    "ansible_role_names",
    "ansible_search_path",
    "group_names",
    "groups",
    "hostvars",
    "inventory_hostname",
    "inventory_hostname_short",
    "playbook_dir",
    "role_name",
    "role_names",
    "role_path",
    "role_uuid",
];

impl Layers {
    pub(super) fn magic(&self, name: &str) -> Option<Value> {
        let world = &self.world;
        match name {
            "groups" => Some(world.inventory.groups()),
            "hostvars" if self.place.is_some() => Some(Value::View(Arc::new(HostVars::of(world)))),
            "ansible_facts" => Some(
                self.host_state().map(|host| host.namespaced.clone()).unwrap_or_default().into(),
            ),
            "inventory_hostname" => self.host_name().map(Value::from),
            "inventory_hostname_short" => match &self.subject {
                Subject::Host(host) => Some(world.inventory.short_name(*host).into()),
                _ => self.host_name().map(Value::from),
            },
            "group_names" => match self.subject {
                Subject::Host(host) => Some(world.inventory.group_names(host)),
                _ => None,
            },
            "playbook_dir" if self.place.is_none() => world.progress.get(name).cloned(),
            _ => match &self.place {
                Some(place) => place.magic(name).or_else(|| world.progress.get(name).cloned()),
                None => None,
            }
            .or_else(|| world.constants.run_variables.get(name).cloned()),
        }
    }

    pub(super) fn magic_names(&self) -> Vec<Text> {
        let stored = self.world.progress.keys().chain(self.world.constants.run_variables.keys());
        let names = COMPUTED.iter().copied().chain(stored.filter_map(Value::as_str));
        names.filter(|name| self.magic(name).is_some()).map(Text::from).collect()
    }

    fn host_name(&self) -> Option<&Text> {
        match &self.subject {
            Subject::Nobody => None,
            Subject::Host(host) => Some(self.world.inventory.name(*host)),
            Subject::Stranger(name) => Some(name),
        }
    }
}

impl Place {
    fn magic(&self, name: &str) -> Option<Value> {
        let (play, role) = (&self.play, self.scope.role.as_deref());
        let includers = |describe: fn(&Role) -> Value| {
            let includers = self.scope.includers.iter().map(Arc::as_ref);
            Some(includers.map(describe).collect::<Value>()).filter(Value::is_truthy)
        };
        match name {
            "playbook_dir" => Some(play.folder.as_path().into()),
            "role_names" | "ansible_play_role_names" => Some(play.role_names.iter().collect()),
            "ansible_dependent_role_names" => Some(play.dependency_names.iter().unique().collect()),
            "ansible_role_names" => {
                Some(play.role_names.iter().chain(&play.dependency_names).unique().collect())
            }
            "role_name" => Some((&role?.name).into()),
            "role_path" => Some(role?.path.as_path().into()),
            "role_uuid" => Some(format!("{:?}", role?.identity).into()),
            "ansible_role_name" => Some((&role?.full_name).into()),
            "ansible_collection_name" => Some(role?.collection.clone().into()),
            "ansible_parent_role_names" => includers(|role| (&role.full_name).into()),
            "ansible_parent_role_paths" => includers(|role| role.path.as_path().into()),
            "ansible_search_path" => {
                Some(self.scope.search_path().chain([play.folder.as_path()]).unique().collect())
            }
            _ => None,
        }
    }
}
