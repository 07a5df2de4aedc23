//! Inventory plugins and vars plugins that are written in Python.

use std::path::Path;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::{Entity, GroupId, Inventory, Offer, PluginCache, Stage};
use dsl::loader::Loader;
use dsl::map;
use dsl::settings::ansible;
use dsl::spelling::short_name;
use dsl::value::{Map, Value};

use super::{Access, Bridge, Request};
use crate::Kind;

impl Bridge {
    /// What a plugin adds, as a script would list it. Nothing if it declines the source.
    pub fn inventory(&self, plugin: &str, offer: Offer, loader: &Loader) -> Result<Option<Value>> {
        if !self.collections.may_have(Kind::Inventory, plugin).map_err(Diagnostic::new)? {
            return Err(Diagnostic::new(format!("The inventory plugin '{plugin}' was not found.")));
        }
        let Offer { source, so_far, extra_variables, cache } = offer;
        let uses_cache = cache == PluginCache::Use;
        let (source, so_far) = (source.into(), listing(so_far)?);
        let request = Request::Inventory { plugin, source, so_far, uses_cache };
        let access = Access::to_sources(loader.vault(), vec![extra_variables]);
        let listed = self.ask(&Kind::Inventory.plugin(plugin), request, access)?;
        Ok(Some(listed).filter(|listed| !listed.is_null()))
    }

    /// What the vars plugins say of one host or group, given an inventory's or a playbook's folder.
    pub fn variables(
        &self,
        folder: &Path,
        stage: Stage,
        entity: Entity,
        loader: &Loader,
    ) -> Result<Option<Map>> {
        let enabled = self.settings.list(&ansible::VARIABLE_PLUGINS_ENABLED);
        if enabled.iter().all(|plugin| short_name(plugin) == "host_group_vars")
            && self.collections.own_files(Kind::Vars).is_empty()
        {
            return Ok(None);
        }
        let is_host = matches!(entity, Entity::Host(_));
        let (Entity::Host(name) | Entity::Group(name)) = entity;
        // A plugin that is set to run as the inventory is read never sees a playbook's folder.
        let stages = ["inventory", "task"].into_iter().skip(usize::from(stage == Stage::Playbook));
        let (folder, stages) = (folder.into(), stages.collect());
        let request = Request::Vars { folder, stages, name: name.into(), is_host };
        let found =
            self.ask("a vars plugin", request, Access::to_sources(loader.vault(), vec![]))?;
        Ok(found.as_map().cloned())
    }
}

pub(super) fn listing(inventory: &Inventory) -> Result<Map> {
    let mut hosts = Map::default();
    for host in inventory.all_hosts() {
        hosts.insert(inventory.name(host).into(), inventory.own_host_variables(host)?.into());
    }
    let mut listed = map! { "_meta" => map! { "hostvars" => hosts } };
    let mut waiting = std::collections::VecDeque::from([GroupId::ALL]);
    while let Some(group) = waiting.pop_front() {
        let children = inventory.children(group).map(|child| inventory.group_name(child));
        let entry = map! {
            "hosts" => inventory.own_hosts(group).map(|host| inventory.name(host)).collect::<Value>(),
            "children" => children.collect::<Value>(),
            "vars" => inventory.own_group_variables(group)?,
        };
        if listed.insert(inventory.group_name(group).into(), entry.into()).is_none() {
            waiting.extend(inventory.children(group));
        }
    }
    Ok(listed)
}
