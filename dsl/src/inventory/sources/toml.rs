//! The TOML format: a table for each group, with `hosts`, `vars` and a list of `children`.

use ::toml::{Table, Value as Toml};

use super::Source;
use super::listing::{as_map, names};
use crate::diagnostic::{Diagnostic, Result, Secrecy, Span};
use crate::inventory::GroupId;
use crate::loader::require_utf8;
use crate::value::{Map, Text, Value};

pub(super) fn read(source: &mut Source) -> Result<()> {
    let document = require_utf8(source.reader.loader.document(&source.path)?)?;
    let groups: Table = document.text.parse().map_err(|cause: ::toml::de::Error| {
        let span = Span { source: document.clone(), range: cause.span().unwrap_or_default() };
        let cause = if document.secrecy == Secrecy::Plain { cause.message() } else { "bad syntax" };
        Diagnostic::new(format!("TOML parsing failed: {cause}")).at(&span)
    })?;
    if groups.get("plugin").is_some_and(Toml::is_str) {
        return Err(Diagnostic::new("Plugin configuration TOML file, not TOML inventory"));
    }
    for (name, definition) in groups {
        let group = source.inventory.ensure_group(&name)?;
        for (key, content) in &*as_map(&convert(definition), &format!("the group '{name}'"))? {
            add_section(source, group, &key.to_string(), content)?;
        }
    }
    Ok(())
}

fn add_section(source: &mut Source, group: GroupId, key: &str, content: &Value) -> Result<()> {
    let what = format!("'{key}' in the group '{}'", source.inventory.group_name(group));
    match key {
        "vars" => source.inventory.set_group_variables(group, &*as_map(content, &what)?)?,
        "hosts" => {
            for (pattern, variables) in &*as_map(content, &what)? {
                let variables = as_map(variables, &format!("the host '{pattern}'"))?;
                source.add_hosts(&pattern.to_string(), group, &variables)?;
            }
        }
        "children" => {
            for name in names(Some(content), &what)? {
                let child = source.inventory.ensure_group(name)?;
                source.inventory.adopt(group, child)?;
            }
        }
        _ => source.reader.loader.warn(Diagnostic::new(format!(
            "Skipping unexpected key {what}, only \"vars\", \"children\" and \"hosts\" are valid"
        ))),
    }
    Ok(())
}

fn convert(value: Toml) -> Value {
    match value {
        Toml::String(text) => Text::trusted(text).into(),
        Toml::Integer(number) => number.into(),
        Toml::Float(number) => number.into(),
        Toml::Boolean(flag) => flag.into(),
        Toml::Datetime(time) => {
            // YAML spells dates and times the same way, but for a time with no date.
            let parsed =
                time.date.and_then(|_| crate::yaml::parse_data(&time.to_string()).ok()?.pop());
            parsed.unwrap_or_else(|| time.to_string().into())
        }
        Toml::Array(items) => items.into_iter().map(convert).collect(),
        Toml::Table(table) => {
            table.into_iter().map(|(key, item)| (key.into(), convert(item))).collect::<Map>().into()
        }
    }
}
