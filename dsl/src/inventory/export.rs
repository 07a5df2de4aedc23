//! An inventory as `ansible-inventory` shows it.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;

use itertools::Itertools;
use pycompat::codec;
use serde_json::Value as Json;

use super::{GroupId, HostId, Inventory};
use crate::diagnostic::{Diagnostic, Result};
use crate::map;
use crate::template::formats::{JsonStyle, YamlStyle, write_json, write_yaml};
use crate::value::{Map, Trust, Value, update};

/// A graph repeats a group under each of its parents, so it can outgrow any inventory.
const MAX_GRAPH_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Yaml,
    Toml,
}

/// Which variables are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// On each host, all that it has.
    Effective,
    /// On each host and group, what is set there.
    AsWritten,
}

pub struct Export<'a> {
    pub inventory: &'a Inventory,
    pub extra_variables: &'a Map,
    pub shown: Shown,
}

/// What a walk over the groups has to show, and has shown.
struct Walk {
    wanted: HashSet<HostId>,
    hosts_seen: HashSet<HostId>,
    groups_seen: HashSet<GroupId>,
}

impl Export<'_> {
    /// Every group, and of the hosts only `hosts`.
    pub fn list(&self, hosts: &[HostId], format: Format) -> Result<String> {
        let wanted = hosts.iter().copied().collect();
        let mut walk = Walk { wanted, hosts_seen: HashSet::new(), groups_seen: HashSet::new() };
        let listing = match format {
            Format::Json => self.script_listing(hosts, &walk)?,
            Format::Yaml => match self.nested_listing(GroupId::ALL, &mut walk)? {
                all if !all.is_truthy() => Map::default(),
                all => map! { "all" => all },
            },
            Format::Toml => self.flat_listing(&mut walk)?,
        };
        write(&listing.into(), format)
    }

    pub fn host(&self, host: HostId, format: Format) -> Result<String> {
        let variables = Value::from(self.host_variables(host)?);
        // Only `--list` marks the strings that are no templates.
        write(&variables.with_trust(Trust::User), format)
    }

    /// The tree of groups and hosts below `group`.
    pub fn graph(&self, group: GroupId) -> Result<String> {
        self.drawing(group, |_| Ok(Map::default()), |_| Ok(Map::default()))
    }

    pub fn graph_with_variables(&self, group: GroupId) -> Result<String> {
        let of_group = |group| self.inventory.own_group_variables(group);
        self.drawing(group, |host| self.host_variables(host), of_group)
    }

    fn drawing(
        &self,
        top: GroupId,
        of_host: impl Fn(HostId) -> Result<Map>,
        of_group: impl Fn(GroupId) -> Result<Map>,
    ) -> Result<String> {
        enum Step {
            Open(GroupId),
            Close(GroupId),
        }
        let (mut text, mut steps) = (String::new(), vec![(Step::Open(top), 0)]);
        while let Some((step, depth)) = steps.pop() {
            match step {
                Step::Open(group) => {
                    draw(&mut text, depth, &format!("@{}:", self.inventory.group_name(group)))?;
                    steps.push((Step::Close(group), depth + 1));
                    let children = self.inventory.group(group).children.iter().rev();
                    steps.extend(children.map(|child| (Step::Open(*child), depth + 1)));
                }
                Step::Close(group) => {
                    for host in self.inventory.own_hosts(group).filter(|_| group != GroupId::ALL) {
                        draw(&mut text, depth, self.inventory.name(host))?;
                        draw_variables(&mut text, depth + 1, &of_host(host)?)?;
                    }
                    draw_variables(&mut text, depth, &of_group(group)?)?;
                }
            }
        }
        Ok(text)
    }

    fn script_listing(&self, hosts: &[HostId], walk: &Walk) -> Result<Map> {
        let mut listing = Map::default();
        for group in self.groups() {
            let hosts = self.hosts_of(group, walk).into_iter().map(|id| self.inventory.name(id));
            let definition = self.definition(group, hosts.collect(), self.child_names(group))?;
            listing.insert(self.inventory.group_name(group).into(), definition);
        }
        let mut variables = Map::default();
        for &host in hosts {
            variables.insert(self.inventory.name(host).into(), self.host_variables(host)?.into());
        }
        let mut meta = map! { "hostvars" => without_empty(variables) };
        if self.inventory.shared.loader.settings().release().serialization_profiles {
            meta.insert("profile".into(), "inventory_legacy".into());
        }
        listing.insert("_meta".into(), meta.into());
        Ok(without_empty(listing))
    }

    fn nested_listing(&self, group: GroupId, walk: &mut Walk) -> Result<Value> {
        let mut children = Map::default();
        for child in self.inventory.children(group) {
            let name = self.inventory.group_name(child).into();
            if !walk.groups_seen.insert(child) {
                children.insert(name, Map::default().into());
                continue;
            }
            let definition = self.nested_listing(child, walk)?;
            children.extend(definition.is_truthy().then_some((name, definition)));
        }
        self.definition(group, self.hosts_with_variables(group, walk)?, children.into())
    }

    fn flat_listing(&self, walk: &mut Walk) -> Result<Map> {
        let mut listing = Map::default();
        for group in self.groups() {
            let children =
                if group == GroupId::ALL { Value::Null } else { self.child_names(group) };
            let hosts = self.hosts_with_variables(group, walk)?;
            let definition = self.definition(group, hosts, children)?;
            listing.insert(self.inventory.group_name(group).into(), definition);
        }
        Ok(without_empty(listing))
    }

    fn groups(&self) -> Vec<GroupId> {
        super::reach([GroupId::ALL], |group| self.inventory.children(group))
    }

    fn definition(&self, group: GroupId, hosts: Value, children: Value) -> Result<Value> {
        let variables = match self.shown {
            Shown::AsWritten => self.inventory.own_group_variables(group)?,
            Shown::Effective => Map::default(),
        };
        let parts = map! { "children" => children, "hosts" => hosts, "vars" => variables };
        Ok(without_empty(parts).into())
    }

    fn child_names(&self, group: GroupId) -> Value {
        self.inventory.children(group).map(|child| self.inventory.group_name(child)).collect()
    }

    /// Any host of `all` is in another group too.
    fn hosts_of(&self, group: GroupId, walk: &Walk) -> Vec<HostId> {
        let hosts = self.inventory.own_hosts(group);
        hosts.filter(|host| group != GroupId::ALL && walk.wanted.contains(host)).collect()
    }

    /// A host's variables are shown where it is first met.
    fn hosts_with_variables(&self, group: GroupId, walk: &mut Walk) -> Result<Value> {
        let mut hosts = Map::default();
        for host in self.hosts_of(group, walk) {
            let variables = walk.hosts_seen.insert(host).then(|| self.host_variables(host));
            let variables = variables.transpose()?.unwrap_or_default();
            hosts.insert(self.inventory.name(host).into(), variables.into());
        }
        Ok(hosts.into())
    }

    fn host_variables(&self, host: HostId) -> Result<Map> {
        if self.shown == Shown::AsWritten {
            return self.inventory.own_host_variables(host);
        }
        let shared = &self.inventory.shared;
        let mut variables = self.inventory.merged_variables(host)?;
        let facts = shared.plugins.cached_facts(self.inventory.name(host)).unwrap_or_default();
        for over in [&facts, self.extra_variables] {
            update(&mut variables, over, shared.loader.settings().map_merge());
        }
        variables.retain(|name, _| !self.inventory.host(host).origin.contains_key(name));
        Ok(variables)
    }
}

fn without_empty(mut map: Map) -> Map {
    map.retain(|_, value| value.is_truthy());
    map
}

fn draw(text: &mut String, depth: usize, label: &str) -> Result<()> {
    _ = writeln!(text, "{}{}{label}", "  |".repeat(depth), if depth > 0 { "--" } else { "" });
    if text.len() > MAX_GRAPH_BYTES {
        let limit = MAX_GRAPH_BYTES >> 20;
        return Err(Diagnostic::new(format!("The graph is over the limit of {limit} MiB.")));
    }
    Ok(())
}

fn draw_variables(text: &mut String, depth: usize, variables: &Map) -> Result<()> {
    for (name, value) in variables.iter().sorted_by_cached_key(|(name, _)| name.to_string()) {
        let value = match value {
            Value::Encrypted(secret) => secret.decrypt().map_err(Diagnostic::new)?.to_string(),
            plain => plain.to_string(),
        };
        draw(text, depth, &format!("{{{name} = {value}}}"))?;
    }
    Ok(())
}

fn to_toml(value: &Value) -> std::result::Result<String, String> {
    fn is_beyond_toml(json: &Json) -> bool {
        match json {
            Json::Array(items) => items.iter().any(is_beyond_toml),
            Json::Object(members) => members.values().any(is_beyond_toml),
            _ => json.as_str().is_some_and(|text| codec::shown(text) != text),
        }
    }
    match value.to_json() {
        json if is_beyond_toml(&json) => {
            Err("a number is out of range, or text is not UTF-8".into())
        }
        json => toml::to_string(&json).map_err(|cause| cause.to_string()),
    }
}

fn write(value: &Value, format: Format) -> Result<String> {
    Ok(match format {
        Format::Json => {
            write_json(&marked(value), &JsonStyle { ensure_ascii: false, ..JsonStyle::NICE })?
                + "\n"
        }
        Format::Yaml => write_yaml(value, &YamlStyle::INVENTORY)?,
        Format::Toml => to_toml(&marked(value)).map_err(|cause| {
            let message = "The source inventory contains a value that TOML cannot represent";
            Diagnostic::new(format!("{message}: {cause}"))
        })?,
    })
}

/// With `!vault` and `!unsafe` as JSON spells them.
fn marked(value: &Value) -> Value {
    match value {
        Value::Encrypted(secret) => map! { "__ansible_vault" => secret.ciphertext() }.into(),
        Value::Str(text)
            if !text.is_template() && value.with_trust(Trust::User).needs_rendering() =>
        {
            map! { "__ansible_unsafe" => text }.into()
        }
        Value::List(items) => items.iter().map(marked).collect(),
        Value::Map(map) => {
            Value::Map(Arc::new(map.iter().map(|(key, it)| (key.clone(), marked(it))).collect()))
        }
        other => other.clone(),
    }
}
