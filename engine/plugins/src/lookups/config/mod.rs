//! The `config` lookup.

mod definition;

use dsl::template::{Renderer, Result};
use dsl::value::Value;

use super::request::{Request, pair};
use super::short_name;
use super::variables::identifiers;
use definition::{GLOBAL, definitions};

pub fn config(request: &Request) -> Result<Vec<Value>> {
    let on_missing = request.text_or("on_missing", "error")?;
    if !["error", "skip", "warn"].contains(&&*on_missing) {
        let known = "valid values are error, skip and warn";
        return Err(format!("Invalid value '{on_missing}' for 'on_missing': {known}").into());
    }
    let owner = owner(request)?;
    if definitions(&owner).next().is_none() {
        return request.decline(&format!("the plugin {owner} is not built in"));
    }
    let mut found = Vec::new();
    for name in identifiers(request)? {
        let Some(definition) = definitions(&owner).find(|known| known.name == name.as_str()) else {
            let missing = request.worded(
                format!("No config definition exists for '{name}'."),
                format!("Unable to find setting {name}"),
            );
            match &*on_missing {
                "error" => return Err(missing.into()),
                "warn" => request.warn(format!("Skipping {name}: {missing}")),
                _ => {}
            }
            continue;
        };
        let (value, origin) = definition.resolve(request.renderer)?;
        let shows_origin = request.flag_or("show_origin", false);
        found.push(if shows_origin { pair(value, origin.into()) } else { value });
    }
    Ok(found)
}

/// The heading under which the table lists the settings that were asked for.
fn owner(request: &Request) -> Result<String> {
    match (request.option("plugin_type").str_or("")?, request.option("plugin_name").str_or("")?) {
        ("", "") => Ok(GLOBAL.into()),
        ("", _) | (_, "") => Err("Both plugin_type and plugin_name are required.".into()),
        (kind, name) => Ok(format!("{kind}.{}", short_name(name))),
    }
}

/// What variables and settings say of a plugin's option. Null if nothing can set it.
pub fn plugin_option(renderer: &Renderer, plugin: &str, name: &str) -> Result<Value> {
    let definition = definitions(plugin).find(|known| known.name == name);
    definition.map_or(Ok(Value::Null), |definition| Ok(definition.resolve(renderer)?.0))
}
