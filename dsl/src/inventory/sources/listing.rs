//! The JSON format that inventory scripts print.

use std::sync::Arc;

use itertools::Itertools;

use super::Source;
use crate::diagnostic::{Diagnostic, Result};
use crate::inventory::HostId;
use crate::loader::decode_without_mark;
use crate::value::{Map, Trust, Value};
use crate::vault::Vault;

pub(super) fn run_script(source: &mut Source) -> Result<()> {
    let listing = ask(source, &["--list"])?;
    let hosts = add_groups(source, &listing)?;
    if host_variables(&listing)?.is_some() {
        return add_variables(source, &listing, &hosts);
    }
    for host in hosts {
        let answer = ask(source, &["--host", source.inventory.name(host)])?;
        source.inventory.set_host_variables(host, &*as_map(&answer, "the answer to --host")?);
    }
    Ok(())
}

/// A plugin may also set variables on the hosts of earlier sources.
pub(super) fn add(source: &mut Source, listing: &Value) -> Result<()> {
    add_groups(source, listing)?;
    add_variables(source, listing, &source.inventory.all_hosts())
}

fn ask(source: &Source, arguments: &[&str]) -> Result<Value> {
    let output = source.inventory.shared.plugins.run_script(&source.path, arguments)?;
    let output = decode_without_mark(&output);
    if output.trim_ascii().is_empty() && arguments.contains(&"--host") {
        return Ok(Value::Null);
    }
    let json = pycompat::json::parse(&output).map_err(|cause| {
        let script = source.name;
        Diagnostic::new(format!("Inventory script result could not be parsed as JSON: {cause}"))
            .with_help(format!("run '{script} {}' to see what it prints", arguments.join(" ")))
    })?;
    Ok(revive(json.into(), source.reader.loader.vault()))
}

/// A script is the user's own, so its strings are templates unless it marks them.
fn revive(value: Value, vault: &Arc<Vault>) -> Value {
    if let Some(text) = value.get("__ansible_vault").and_then(Value::as_str) {
        return vault.value(text);
    }
    if let Some(data) = value.get("__ansible_unsafe") {
        return data.clone();
    }
    match value {
        Value::List(items) => items.iter().map(|item| revive(item.clone(), vault)).collect(),
        Value::Map(map) => {
            let entry = |(key, item): (&Value, &Value)| (key.clone(), revive(item.clone(), vault));
            map.iter().map(entry).collect::<Map>().into()
        }
        scalar => scalar.with_trust(Trust::User),
    }
}

/// Gives the hosts that the groups hold.
fn add_groups(source: &mut Source, listing: &Value) -> Result<Vec<HostId>> {
    let mut hosts = Vec::new();
    for (key, definition) in &*as_map(listing, "the inventory")? {
        if key.as_str() != Some("_meta") {
            hosts.extend(add_group(source, key, definition)?);
        }
    }
    Ok(hosts.into_iter().unique().collect())
}

fn add_group(source: &mut Source, key: &Value, definition: &Value) -> Result<Vec<HostId>> {
    let sections = ["hosts", "vars", "children"].map(|section| definition.get(section));
    let itself = Value::from(vec![key.clone()]);
    let [hosts, variables, children] = match (definition, sections) {
        // The oldest form: a host and its variables, in a group of the same name.
        (Value::Map(_), [None, None, None]) => [Some(&itself), Some(definition), None],
        (Value::Map(_), _) => sections,
        _ => [Some(definition), None, None],
    };
    let group = source.inventory.ensure_group(&key.to_string())?;
    let hosts = names(hosts, &format!("the hosts of the group '{key}'"))?;
    let hosts = hosts.iter().map(|name| source.add_host(name, None, group)).try_collect()?;
    if let Some(variables) = variables {
        let variables = as_map(variables, &format!("the variables of the group '{key}'"))?;
        source.inventory.set_group_variables(group, &variables)?;
    }
    for name in names(children, &format!("the children of the group '{key}'"))? {
        let child = source.inventory.ensure_group(name)?;
        source.inventory.adopt(group, child)?;
    }
    Ok(hosts)
}

fn host_variables(listing: &Value) -> Result<Option<Arc<Map>>> {
    let variables = listing.get("_meta").and_then(|meta| meta.get("hostvars"));
    variables.filter(|it| !it.is_null()).map(|it| as_map(it, "_meta.hostvars")).transpose()
}

fn add_variables(source: &mut Source, listing: &Value, hosts: &[HostId]) -> Result<()> {
    let by_host = host_variables(listing)?.unwrap_or_default();
    for &host in hosts {
        let name = source.inventory.name(host);
        if let Some(variables) = by_host.get(name.as_str()) {
            let variables = as_map(variables, &format!("the variables of the host '{name}'"))?;
            source.inventory.set_host_variables(host, &variables);
        }
    }
    Ok(())
}

pub(super) fn as_map(value: &Value, what: &str) -> Result<Arc<Map>> {
    match value {
        Value::Map(map) => Ok(map.clone()),
        Value::Null => Ok(Arc::default()),
        _ => Err(Diagnostic::new(format!(
            "Expected a dict for {what}, found {}.",
            value.type_name()
        ))),
    }
}

pub(super) fn names<'a>(list: Option<&'a Value>, what: &str) -> Result<Vec<&'a str>> {
    let Some(list) = list else { return Ok(Vec::new()) };
    let names = list.as_list().and_then(|items| items.iter().map(Value::as_str).collect());
    names.ok_or_else(|| Diagnostic::new(format!("Expected a list of names for {what}.")))
}
