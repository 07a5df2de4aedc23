//! `add_host` and `group_by`, for the actions of those names and for action plugins.

use dsl::inventory::{HostId, Inventory, split_port};
use dsl::map;
use dsl::value::{Map, MapMerge, Text, Value};
use engine_core::{Effect, Fault, NewHost, Result};
use itertools::Itertools;

use crate::step::Step;

const NAME: [&str; 3] = ["name", "hostname", "host"];
const GROUPS: [&str; 3] = ["groupname", "groups", "group"];

pub fn add_host(step: &Step, args: &Map) -> Result<Map> {
    let given = |names: [&str; 3]| {
        names.into_iter().find_map(|name| args.get(name).filter(|it| it.is_truthy()))
    };
    let address = match given(NAME) {
        None => return Err(Fault::failed("name, host or hostname needs to be provided")),
        Some(name @ (Value::Str(_) | Value::Int(_))) => name.to_string(),
        Some(other) => return Err(Fault::failed(format!("{} is no host's name.", other.repr()))),
    };
    let groups: Vec<Text> = match given(GROUPS) {
        None => Vec::new(),
        Some(Value::List(groups)) => {
            groups.iter().map(|group| group.to_string().trim().into()).unique().collect()
        }
        Some(Value::Str(groups)) => {
            groups.split(',').map(|group| group.trim().into()).unique().collect()
        }
        Some(_) => return Err(Fault::failed("Groups must be specified as a list.")),
    };
    if groups.iter().any(|group| group.is_empty()) {
        return Err(Fault::failed("A group's name must not be empty."));
    }
    let mut variables = args.clone();
    variables.retain(|name, _| {
        !matches!(name.as_str(), Some("name" | "hostname" | "groupname" | "groups"))
    });
    let (name, port) = split_port(&address);
    variables.extend(port.map(|port| ("ansible_ssh_port".into(), i64::from(port).into())));

    let inventory = &step.world.inventory;
    let is_as_asked = |host| {
        let has = |(name, value): (&Value, &Value)| {
            inventory.variable(host, &name.to_string(), MapMerge::Replace).as_ref() == Some(value)
        };
        variables.iter().all(has) && groups.iter().all(|group| is_member(inventory, host, group))
    };
    let changed =
        !inventory.find(name).filter(|it| inventory.is_listed(*it)).is_some_and(is_as_asked);
    let added = map! { "host_name" => name, "groups" => Value::from_iter(&groups), "host_vars" => variables.clone() };
    step.effect(Effect::AddHost(NewHost { name: name.into(), groups, variables }));
    Ok(map! { "changed" => changed, "add_host" => added })
}

pub fn group_by(step: &Step, args: &Map) -> Result<Map> {
    let group_name = |name: &Value| Text::from(name.to_string().replace(' ', "-"));
    let loses_spaces = step.settings().release().group_keys_lose_spaces;
    let key = |key: &Value| if loses_spaces { group_name(key) } else { key.to_string().into() };
    let group = args.get("key").map(key);
    let group =
        group.ok_or_else(|| Fault::failed("the 'key' param is required when using group_by"))?;
    let parents: Vec<Text> = match args.get("parents") {
        Some(Value::List(parents)) => parents.iter().map(group_name).collect(),
        Some(parent) => vec![group_name(parent)],
        None => vec!["all".into()],
    };
    let changed = !parents
        .iter()
        .chain([&group])
        .all(|group| is_member(&step.world.inventory, step.host, group));
    let result = map! { "changed" => changed, "add_group" => &group, "parent_groups" => Value::from_iter(&parents) };
    step.effect(Effect::JoinGroup { group, parents });
    Ok(result)
}

fn is_member(inventory: &Inventory, host: HostId, group: &str) -> bool {
    let names = inventory.group_names(host);
    group == "all"
        || names.as_list().unwrap_or_default().iter().any(|name| name.as_str() == Some(group))
}
