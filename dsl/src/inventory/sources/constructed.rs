//! The `constructed` plugin: variables and groups from expressions over earlier sources.

use std::sync::Arc;

use super::{Source, entries, items, misshapen, value_of};
use crate::diagnostic::{Diagnostic, Result};
use crate::inventory::HostId;
use crate::inventory::rules::valid_group_name;
use crate::map;
use crate::settings::inventory;
use crate::template::Renderer;
use crate::value::{Map, Text, Value};
use crate::yaml::Node;

struct Constructor<'a, 'b> {
    source: &'a mut Source<'b>,
    config: &'a Node,
    extra_variables: Arc<Map>,
}

pub(super) fn read(source: &mut Source) -> Result<()> {
    let config = &source.configuration("constructed")?;
    let by_default = source.reader.loader.settings().flag(&inventory::USE_EXTRA_VARS);
    let extra_variables = match flag(config, "use_extra_vars").or(by_default) {
        Some(true) => source.reader.extra_variables.clone(),
        _ => Arc::default(),
    };
    let hosts = source.inventory.all_hosts();
    let mut constructor = Constructor { source, config, extra_variables };
    for host in hosts {
        constructor.compose(host)?;
        constructor.add_to_groups(host)?;
        constructor.add_to_keyed_groups(host)?;
    }
    Ok(())
}

impl Constructor<'_, '_> {
    fn compose(&mut self, host: HostId) -> Result<()> {
        let renderer = self.renderer(host)?.with(Map::clone(&self.extra_variables));
        for (name, expression) in entries(self.config.get("compose"), "'compose'")? {
            let name = name.to_value();
            let value = evaluate(&renderer, expression);
            if let Some(value) = self.tolerate(value, &format!("set {name}"), host, expression)? {
                self.source.inventory.set_host_variables(host, &map! { name => value });
            }
        }
        Ok(())
    }

    fn add_to_groups(&mut self, host: HostId) -> Result<()> {
        let renderer = self.renderer(host)?;
        for (name, condition) in entries(self.config.get("groups"), "'groups'")? {
            let name = name.to_value().to_string();
            let holds = renderer.condition(&condition.to_value()).map_err(Diagnostic::from);
            if self.tolerate(holds, &format!("test group {name}"), host, condition)? == Some(true) {
                self.join(host, &name, None)?;
            }
        }
        Ok(())
    }

    fn add_to_keyed_groups(&mut self, host: HostId) -> Result<()> {
        let renderer = self.renderer(host)?.with(Map::clone(&self.extra_variables));
        for rule in items(self.config.get("keyed_groups"), "'keyed_groups'")? {
            let key = rule.get("key");
            let key = key.ok_or_else(|| misshapen(rule, "keyed group", "a map with a 'key'"))?;
            let found = evaluate(&renderer, key)
                .and_then(|value| Ok((value, renderer.render(&value_of(rule, "parent_group"))?)));
            let Some((value, parent)) = self.tolerate(found, "generate a group", host, key)? else {
                continue;
            };
            let suffixes = suffixes(rule, &value).map_err(|mistake| mistake.at(&rule.span))?;
            if suffixes.is_empty() && value.as_list().is_none() && value.as_map().is_none() {
                let empty = Err::<(), _>(Diagnostic::new("the key is empty"));
                self.tolerate(empty, "generate a group", host, key)?;
            }
            let parent = (parent.is_truthy() && !parent.is_omitted()).then(|| parent.to_string());
            for suffix in suffixes {
                self.join(host, &(self.prefix(rule) + &suffix), parent.as_deref())?;
            }
        }
        Ok(())
    }

    /// With its separator.
    fn prefix(&self, rule: &Node) -> String {
        let prefix = option(rule, "prefix").unwrap_or_default();
        let is_bare = prefix.is_empty() && flag(self.config, "leading_separator") == Some(false);
        if is_bare { prefix } else { prefix + &separator(rule) }
    }

    fn join(&mut self, host: HostId, group: &str, parent: Option<&str>) -> Result<()> {
        let inventory = &mut *self.source.inventory;
        let group = inventory.ensure_group(&valid_group_name(group))?;
        inventory.join(host, group);
        if let Some(parent) = parent {
            let parent = inventory.ensure_group(&valid_group_name(parent))?;
            inventory.adopt(parent, group)?;
        }
        Ok(())
    }

    fn renderer(&self, host: HostId) -> Result<Renderer> {
        let inventory = &*self.source.inventory;
        let reads_folders = flag(self.config, "use_vars_plugins") == Some(true);
        let folders = if reads_folders { &inventory.source_folders[..] } else { &[] };
        let mut variables = inventory.variables_so_far(host, folders)?;
        let name = inventory.name(host);
        variables.extend(map! {
            "inventory_hostname" => name,
            "inventory_hostname_short" => inventory.short_name(host),
            "group_names" => inventory.group_names(host),
        });
        variables.extend(inventory.shared.plugins.cached_facts(name).unwrap_or_default());
        Ok(Renderer::new(self.source.reader.templates.clone(), Arc::new(variables)))
    }

    /// Unless `strict` is set, an expression that fails is passed over.
    fn tolerate<T>(
        &self,
        result: Result<T>,
        aim: &str,
        host: HostId,
        at: &Node,
    ) -> Result<Option<T>> {
        match result {
            Err(cause) if flag(self.config, "strict") == Some(true) => {
                let (host, cause) = (self.source.inventory.name(host), cause.message);
                Err(Diagnostic::new(format!("Could not {aim} for host {host}: {cause}"))
                    .at(&at.span))
            }
            result => Ok(result.ok()),
        }
    }
}

fn evaluate(renderer: &Renderer, expression: &Node) -> Result<Value> {
    let value = expression.to_value();
    let text = value.as_text().cloned().unwrap_or_else(|| Text::trusted(value.to_string()));
    Ok(renderer.expression(&text)?)
}

/// What follows the prefix in the name of each group that a key's value stands for.
fn suffixes(rule: &Node, value: &Value) -> Result<Vec<String>> {
    let (default, trailing) = (option(rule, "default_value"), flag(rule, "trailing_separator"));
    if default.is_some() && trailing.is_some() {
        let message = "parameters are mutually exclusive for keyed groups: \
                       default_value|trailing_separator";
        return Err(Diagnostic::new(message));
    }
    let is_blank = |value: &Value| value.is_null() || value.as_str() == Some("");
    let or_default = |value: &Value| {
        default.clone().filter(|_| is_blank(value)).unwrap_or_else(|| value.to_string())
    };
    let entry = |(key, value): (&Value, &Value)| match trailing {
        Some(false) if is_blank(value) => key.to_string(),
        _ => format!("{key}{}{}", separator(rule), or_default(value)),
    };
    match value {
        _ if is_blank(value) => Ok(default.iter().cloned().collect()),
        _ if !value.is_truthy() => Ok(Vec::new()),
        Value::Str(text) => Ok(vec![text.to_string()]),
        Value::List(items) => Ok(items.iter().map(or_default).collect()),
        Value::Map(map) => Ok(map.iter().map(entry).collect()),
        _ => Err(Diagnostic::new(format!(
            "Invalid group name format, expected a string or a list of them or dictionary, got: {}",
            value.type_name()
        ))),
    }
}

fn separator(rule: &Node) -> String {
    option(rule, "separator").unwrap_or_else(|| "_".into())
}

fn option(node: &Node, key: &str) -> Option<String> {
    Some(value_of(node, key)).filter(|value| !value.is_null()).map(|value| value.to_string())
}

pub(super) fn flag(node: &Node, key: &str) -> Option<bool> {
    value_of(node, key).to_flag()
}
