//! The TOML format: a table for each group, with `hosts`, `vars` and a list of `children`.

use std::sync::Arc;

use ::toml::de::{DeTable, DeValue};
use ::toml::{Spanned, Table, Value as Toml};

use super::Source;
use super::listing::{as_map, names};
use crate::diagnostic::{self, Diagnostic, Result, Secrecy, Span};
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
    let written = DeTable::parse(&document.text).map(Spanned::into_inner).unwrap_or_default();
    for ((name, definition), written) in groups.into_iter().zip(written.values()) {
        let group = source.inventory.ensure_group(&name)?;
        for (key, content) in
            &*as_map(&convert(definition, written, &document), &format!("the group '{name}'"))?
        {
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

/// `written` is the same value with its places, but with numbers that are not yet checked.
fn convert(value: Toml, written: &Spanned<DeValue>, file: &Arc<diagnostic::Source>) -> Value {
    let at = |range| Span { source: file.clone(), range };
    match value {
        Toml::String(text) => Text::trusted(text).written_at(&at(written.span())).into(),
        Toml::Integer(number) => number.into(),
        Toml::Float(number) => number.into(),
        Toml::Boolean(flag) => flag.into(),
        Toml::Datetime(time) => {
            // YAML spells dates and times the same way, but for a time with no date.
            let parsed =
                time.date.and_then(|_| crate::yaml::parse_data(&time.to_string()).ok()?.pop());
            parsed.unwrap_or_else(|| time.to_string().into())
        }
        Toml::Array(items) => {
            let written = written.get_ref().as_array().into_iter().flat_map(|it| it.iter());
            items
                .into_iter()
                .zip(written)
                .map(|(item, written)| convert(item, written, file))
                .collect()
        }
        Toml::Table(table) => {
            let entries = table.into_iter().zip(written.get_ref().as_table().into_iter().flatten());
            let entries = entries.map(|((key, item), (name, written))| {
                (Text::from(key).written_at(&at(name.span())).into(), convert(item, written, file))
            });
            entries.collect::<Map>().into()
        }
    }
}
