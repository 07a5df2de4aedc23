//! The `config` lookup.

use dsl::settings::{self, Kind, Setting};
use dsl::template::{Recorder, Renderer, Result};
use dsl::value::Value;

use super::request::{Request, pair, whole_number};
use super::short_name;
use super::variables::identifiers;

pub fn config(request: &Request) -> Result<Vec<Value>> {
    let on_missing = request.text_or("on_missing", "error")?;
    if !["error", "skip", "warn"].contains(&&*on_missing) {
        let known = "valid values are error, skip and warn";
        return Err(
            format!("Config 'on_missing' has an invalid value '{on_missing}': {known}").into()
        );
    }
    let owner = owner(request)?;
    let Some(owner) = settings::owner(&owner) else {
        return request.decline(&format!("the plugin {owner} is not built in"));
    };
    let mut found = Vec::new();
    for name in identifiers(request)? {
        let Some(setting) = owner.setting(name) else {
            let missing = request.worded(
                format!("No config definition exists for '{name}'."),
                format!("Unable to find setting {name}"),
            );
            match &*on_missing {
                "error" => return Err(missing.into()),
                "warn" => request.renderer.warn(format!("Skipping {name}: {missing}")),
                _ => {}
            }
            continue;
        };
        let (value, origin) = resolve(setting, request.renderer)?;
        let shows_origin = request.flag_or("show_origin", false);
        found.push(if shows_origin { pair(value, origin.into()) } else { value });
    }
    Ok(found)
}

/// The heading under which the table lists the settings that were asked for.
fn owner(request: &Request) -> Result<String> {
    match (request.option("plugin_type").str_or("")?, request.option("plugin_name").str_or("")?) {
        ("", "") => Ok("ansible".into()),
        ("", _) | (_, "") => Err("Both plugin_type and plugin_name are required.".into()),
        (kind, name) => Ok(format!("{kind}.{}", short_name(name))),
    }
}

/// What variables and settings say of a plugin's option. Null if nothing can set it.
pub fn plugin_option(renderer: &Renderer, plugin: &str, name: &str) -> Result<Value> {
    let setting = settings::owner(plugin).and_then(|owner| owner.setting(name));
    setting.map_or(Ok(Value::Null), |setting| Ok(resolve(setting, renderer)?.0))
}

/// The value, and where it comes from.
fn resolve(setting: &Setting, renderer: &Renderer) -> Result<(Value, String)> {
    for name in setting.variables.iter().rev() {
        if let Some(value) = renderer.variable(name)?.filter(|value| !value.is_null()) {
            return Ok((convert(setting.kind, value), format!("var: {name}")));
        }
    }
    let settings = renderer.settings();
    setting.env.iter().copied().for_each(Recorder::note_environment);
    let Some(value) = settings.value(setting)? else {
        if setting.default.contains("$ANSIBLE_HOME") {
            Recorder::note_environment("ANSIBLE_HOME");
        }
        return Ok((settings.default_of(setting), "default".into()));
    };
    let is_set = |name: &&&str| settings.environment().variable(name).is_some();
    let origin = match (setting.env.iter().rfind(is_set), settings.config_file()) {
        (Some(name), _) => format!("env: {name}"),
        (None, file) => file.map(pycompat::codec::from_os).unwrap_or_default(),
    };
    Ok((value, origin))
}

/// A variable may spell a number or a flag as a string.
fn convert(kind: Kind, value: Value) -> Value {
    match (kind, value.as_str()) {
        (Kind::Flag, _) => (value.to_flag() == Some(true)).into(),
        (Kind::Int, _) => whole_number(&value).map_or(value, Value::from),
        (Kind::List, Some(text)) => text.split(',').map(str::trim).collect(),
        _ => value,
    }
}
