//! The YAML format.

use super::{Source, entries, misshapen, to_map};
use crate::diagnostic::{Diagnostic, Result};
use crate::inventory::GroupId;
use crate::settings::inventory;
use crate::yaml::{Kind, Node};

const SECTIONS: [&str; 3] = ["vars", "children", "hosts"];

pub(super) fn takes(source: &Source) -> bool {
    source.path.extension().is_none()
        || source.has_ending(&source.reader.loader.settings().list(&inventory::YAML_EXTENSIONS))
}

pub(super) fn read(source: &mut Source) -> Result<()> {
    let root = source.reader.loader.yaml(&source.path)?;
    if let Some(plugin) = root.get("plugin").filter(|plugin| plugin.to_value().is_truthy()) {
        let message = "Plugin configuration YAML file, not YAML inventory";
        return Err(Diagnostic::new(message).at(&plugin.span));
    }
    for (name, definition) in entries(Some(&root), "YAML inventory")? {
        add_group(source, name, definition)?;
    }
    Ok(())
}

fn add_group(source: &mut Source, name: &Node, definition: &Node) -> Result<Option<GroupId>> {
    let loader = &source.reader.loader;
    let Ok(sections) = entries(Some(definition), "group") else {
        let key = name.to_value().to_string();
        let key = name.span.quote(&key);
        let message = format!("Skipping '{key}' as this is not a valid group definition");
        loader.warn(Diagnostic::new(message).at(&name.span));
        return Ok(None);
    };
    let text = name_of(name, "Group name")?;
    let group = source.inventory.ensure_group(text).map_err(|it| it.at(&name.span))?;
    let text = name.span.quote(text);
    for (key, content) in sections {
        let section = key.to_value().to_string();
        if !SECTIONS.contains(&section.as_str()) {
            let message = format!(
                "Skipping unexpected key ({}) in group ({text}), \
                 only \"vars\", \"children\" and \"hosts\" are valid",
                key.span.quote(&section)
            );
            loader.warn(Diagnostic::new(message).at(&key.span).suggesting(&section, SECTIONS));
            continue;
        }
        // A lone name stands for a map with that one key.
        let nothing = Node { kind: Kind::Scalar(Default::default()), span: content.span.clone() };
        let lone = [(content.clone(), nothing)];
        let content = match content.as_str() {
            Some(_) => &lone,
            None => entries(Some(content), &format!("\"{section}\" entry for \"{text}\" group"))?,
        };
        match section.as_str() {
            "vars" => source.inventory.set_group_variables(group, &to_map(content)),
            "hosts" => add_hosts(source, group, content),
            _ => add_children(source, group, content),
        }
        .map_err(|mistake| mistake.at(&key.span))?;
    }
    Ok(Some(group))
}

fn add_hosts(source: &mut Source, group: GroupId, hosts: &[(Node, Node)]) -> Result<()> {
    for (name, variables) in hosts {
        let is_empty = variables.as_map().is_none() && !variables.to_value().is_truthy();
        let variables = entries(Some(variables).filter(|_| !is_empty), "variables of a host")?;
        let pattern = name_of(name, "Host pattern")?;
        source.add_hosts(pattern, group, &to_map(variables)).map_err(|it| it.at(&name.span))?;
    }
    Ok(())
}

fn add_children(source: &mut Source, parent: GroupId, children: &[(Node, Node)]) -> Result<()> {
    for (name, definition) in children {
        let added = add_group(source, name, definition)?;
        let child = added.or_else(|| source.inventory.find_group(name.as_str()?));
        let child = child.ok_or_else(|| misshapen(definition, "child group", "a dictionary"))?;
        source.inventory.adopt(parent, child).map_err(|it| it.at(&name.span))?;
    }
    Ok(())
}

fn name_of<'a>(node: &'a Node, what: &str) -> Result<&'a str> {
    node.as_str().ok_or_else(|| {
        let name = node.to_value().to_string();
        let message = format!("{what} {} must be a string.", node.span.quote(&name));
        Diagnostic::new(message).at(&node.span).with_help("put it in quotes")
    })
}
