//! Ansible's settings, as `settings.tsv` lists them, and the value that each has now.

use std::path::PathBuf;
use std::sync::LazyLock;

use dsl::settings::{Setting, Settings};
use dsl::template::formats::read_json;
use dsl::template::{Recorder, Renderer, Result};
use dsl::value::Value;

use crate::lookups::request::whole_number;

/// The owner of the settings that belong to no plugin.
pub const GLOBAL: &str = "ansible";
/// In a default, this stands for the setting of the same name.
const HOME: &str = "$ANSIBLE_HOME";

pub struct Definition {
    owner: &'static str,
    pub name: &'static str,
    kind: &'static str,
    /// As JSON.
    default: &'static str,
    env: Vec<&'static str>,
    ini: Vec<(&'static str, &'static str)>,
    variables: Vec<&'static str>,
}

pub fn definitions(owner: &str) -> impl Iterator<Item = &'static Definition> {
    static ALL: LazyLock<Vec<Definition>> = LazyLock::new(|| {
        let rows = include_str!("settings.tsv").lines().filter(|line| !line.starts_with('#'));
        rows.filter_map(Definition::parse).collect()
    });
    ALL.iter().filter(move |definition| definition.owner == owner)
}

impl Definition {
    fn parse(row: &'static str) -> Option<Self> {
        let mut fields = row.split('\t');
        let [owner, name, kind, default] = std::array::from_fn(|_| fields.next());
        let (variables, others): (Vec<_>, Vec<_>) =
            fields.partition(|field| field.starts_with('$'));
        Some(Self {
            owner: owner?,
            name: name?,
            kind: kind?,
            default: default?,
            env: others.iter().copied().filter(|source| !source.contains('.')).collect(),
            ini: others.iter().filter_map(|source| source.split_once('.')).collect(),
            variables: variables.iter().map(|name| name.trim_start_matches('$')).collect(),
        })
    }

    /// The value, and where it comes from.
    pub fn resolve(&'static self, renderer: &Renderer) -> Result<(Value, String)> {
        for name in self.variables.iter().rev() {
            if let Some(value) = renderer.variable(name)?.filter(|value| !value.is_null()) {
                return Ok((self.convert(value), format!("var: {name}")));
            }
        }
        let settings = renderer.settings();
        self.env.iter().copied().for_each(Recorder::note_environment);
        let Some(value) = self.configured(settings)? else {
            return Ok((self.default(renderer)?, "default".into()));
        };
        let is_set = |name: &&&str| settings.environment().variable(name).is_some();
        let origin = match (self.env.iter().rfind(is_set), settings.config_file()) {
            (Some(name), _) => format!("env: {name}"),
            (None, file) => file.map(pycompat::codec::from_os).unwrap_or_default(),
        };
        Ok((value, origin))
    }

    fn configured(&'static self, settings: &Settings) -> Result<Option<Value>> {
        let setting = &Setting { env: &self.env, ini: &self.ini };
        let listed = |paths: Vec<PathBuf>| paths.iter().map(PathBuf::as_path).collect();
        Ok(match self.kind {
            "bool" => settings.flag(setting)?.map(Value::from),
            "int" => settings.int(setting)?.map(Value::from),
            "float" => settings.float(setting)?.map(Value::from),
            "list" => settings.list(setting).map(Value::from_iter),
            "path" => settings.path(setting).map(|path| path.as_path().into()),
            "pathspec" => settings.paths(setting).map(listed),
            "pathlist" => settings.paths_between(',', setting).map(listed),
            _ => settings.text(setting).map(Value::from),
        })
    }

    /// A variable may spell a number or a flag as a string.
    fn convert(&self, value: Value) -> Value {
        match (self.kind, value.as_str()) {
            ("bool", _) => (value.to_flag() == Some(true)).into(),
            ("int", _) => whole_number(&value).map_or(value, Value::from),
            ("list", Some(text)) => text.split(',').map(str::trim).collect(),
            _ => value,
        }
    }

    fn default(&self, renderer: &Renderer) -> Result<Value> {
        if self.name == "CONFIG_FILE" {
            return Ok(renderer.settings().config_file().into());
        }
        let default = read_json(self.default)?;
        if !self.kind.starts_with("path") || default.is_null() {
            return Ok(default);
        }
        let expand = |path: &Value| -> Result<Value> {
            let path = path.to_string();
            let Some(below) = path.strip_prefix(HOME) else {
                return Ok(renderer.settings().expand_path(&path).as_path().into());
            };
            Ok(format!("{}{below}", super::plugin_option(renderer, GLOBAL, &HOME[1..])?).into())
        };
        if self.kind == "path" {
            expand(&default)
        } else {
            default.spread().iter().map(expand).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Definition, read_json};

    #[test]
    fn every_row_is_whole() {
        for row in include_str!("settings.tsv").lines().filter(|line| !line.starts_with('#')) {
            let definition = Definition::parse(row).expect(row);
            assert!(read_json(definition.default).is_ok(), "{row}");
        }
    }
}
