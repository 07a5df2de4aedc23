//! The `generator` plugin: a host for each combination of the items of some lists.

use std::sync::Arc;

use itertools::Itertools;

use super::constructed::flag;
use super::{Source, entries, items, misshapen, to_map};
use crate::diagnostic::{Diagnostic, Result};
use crate::inventory::GroupId;
use crate::settings::inventory;
use crate::template::{ErrorKind, Renderer};
use crate::value::Map;
use crate::yaml::Node;

const MAX_COMBINATIONS: usize = 100_000;

pub(super) fn read(source: &mut Source) -> Result<()> {
    let config = source.configuration("generator")?;
    let hosts = config.get("hosts");
    let hosts = hosts.ok_or_else(|| misshapen(&config, "generator", "a map with 'hosts'"))?;
    let mut layers = Vec::new();
    for (name, values) in entries(config.get("layers"), "'layers'")? {
        let values = items(Some(values), "layer")?.iter();
        layers.push(values.map(|value| (name.to_value(), value.to_value())).collect_vec());
    }
    if layers.iter().map(Vec::len).fold(1, usize::saturating_mul) > MAX_COMBINATIONS {
        let message = format!("The layers have more than {MAX_COMBINATIONS} combinations.");
        return Err(Diagnostic::new(message).at(&config.span));
    }
    let by_default = source.reader.loader.settings().is_on(&inventory::GENERATOR_USES_EXTRA_VARS);
    let uses_extra = flag(&config, "use_extra_vars").unwrap_or(by_default);
    let extra =
        if uses_extra { Map::clone(&source.reader.extra_variables) } else { Map::default() };

    for combination in layers.into_iter().multi_cartesian_product() {
        let variables = Arc::new(Map::from_iter(combination.into_iter().chain(extra.clone())));
        let renderer = Renderer::new(source.reader.templates.clone(), variables);
        let host = source.inventory.ensure_host(&name(hosts, &renderer)?, &source.origin)?;
        for group in add_parents(source, hosts, &renderer)? {
            source.inventory.join(host, group);
        }
    }
    Ok(())
}

fn add_parents(source: &mut Source, child: &Node, renderer: &Renderer) -> Result<Vec<GroupId>> {
    let mut groups = Vec::new();
    for parent in items(child.get("parents"), "'parents'")? {
        if parent.get("name").is_none() {
            let child = name(child, renderer)?;
            return Err(Diagnostic::new(format!("Element {child} has a parent with no name."))
                .at(&parent.span));
        }
        let group = source.inventory.ensure_group(&name(parent, renderer)?)?;
        let mut variables = to_map(entries(parent.get("vars"), "'vars'")?);
        for value in variables.values_mut() {
            // What the layers do not settle is left for the play.
            match renderer.render(value) {
                Err(error) if error.kind == ErrorKind::Undefined => {}
                rendered => {
                    *value = rendered.map_err(|cause| Diagnostic::from(cause).at(&parent.span))?
                }
            }
        }
        source.inventory.set_group_variables(group, &variables)?;
        for grandparent in add_parents(source, parent, renderer)? {
            source.inventory.adopt(grandparent, group).map_err(|it| it.at(&parent.span))?;
        }
        groups.push(group);
    }
    Ok(groups)
}

fn name(entry: &Node, renderer: &Renderer) -> Result<String> {
    let name = entry.get("name").ok_or_else(|| misshapen(entry, "entry", "a map with a 'name'"))?;
    let rendered = renderer.render(&name.to_value());
    Ok(rendered.map_err(|cause| Diagnostic::from(cause).at(&name.span))?.to_string())
}
