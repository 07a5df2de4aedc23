//! A collection's `meta/runtime.yml`: its redirects and its action groups.

use std::path::Path;

use dsl::value::{Map, Value};
use itertools::Itertools;

use super::{Kind, Result};

pub(super) struct Runtime(Value);

/// What a collection says about one of its names.
pub(super) struct Routing {
    pub redirect: Option<String>,
    /// Why the name is gone.
    pub tombstone: Option<String>,
    /// What is said of a name that is to go, after "has been deprecated".
    pub deprecation: Option<String>,
    /// The action that runs this module.
    pub action_plugin: Option<String>,
}

#[derive(Default)]
pub(super) struct Group {
    pub members: Vec<String>,
    pub extends: Vec<String>,
    /// What is wrong with its metadata.
    pub flaws: Vec<String>,
}

impl Runtime {
    /// A collection need not have the file.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| format!("cannot read {}: {error}", path.display()))?,
        };
        let documents = dsl::yaml::parse_data(&String::from_utf8_lossy(&bytes))
            .map_err(|mistake| format!("cannot read {}: {}", path.display(), mistake.message))?;
        Ok(Self(documents.into_iter().next().unwrap_or_default()))
    }

    pub fn routing(&self, kind: Kind, name: &str) -> Routing {
        let entry = below(&self.0, &["plugin_routing", kind.section(), name]);
        let field = |key| entry.and_then(|entry| entry.get(key));
        let text = |value: Option<&Value>| value.and_then(Value::as_str).map(String::from);
        Routing {
            redirect: text(field("redirect")),
            tombstone: field("tombstone")
                .map(|stone| text(stone.get("warning_text")).unwrap_or_default()),
            deprecation: field("deprecation").map(notice),
            action_plugin: text(field("action_plugin")),
        }
    }

    pub fn group(&self, name: &str) -> Option<Group> {
        let mut group = Group::default();
        let entries = below(&self.0, &["action_groups", name])?.as_list()?;
        if entries.iter().filter(|entry| entry.as_map().is_some()).count() > 1 {
            group.flaws.push("The group contains multiple metadata entries.".into());
        }
        for entry in entries {
            group.flaws.extend(entry.as_map().and_then(flaw));
            group.members.extend(entry.as_str().map(String::from));
            if let Some(others) = below(entry, &["metadata", "extend_group"]) {
                let names = others.spread().iter().filter_map(Value::as_str);
                group.extends.extend(names.map(String::from));
            }
        }
        Some(group)
    }
}

fn notice(deprecation: &Value) -> String {
    let advice = deprecation.get("warning_text").map(Value::to_string).unwrap_or_default();
    let end = match (deprecation.get("removal_version"), deprecation.get("removal_date")) {
        (Some(version), _) => format!(" It will be removed in version {version}."),
        (None, Some(date)) => format!(" It will be removed after {date}."),
        (None, None) => String::new(),
    };
    format!("{advice}{end}")
}

fn flaw(entry: &Map) -> Option<String> {
    let keys = |map: &Map| map.keys().map(Value::to_string).sorted().join(", ");
    let Some(metadata) = entry.get("metadata").filter(|_| entry.len() == 1) else {
        return Some(format!("The only expected key is metadata, but got keys: {}", keys(entry)));
    };
    let Some(mut options) = metadata.as_map().cloned() else {
        return Some(format!("The metadata is not a dictionary. Got {metadata}"));
    };
    match options.shift_remove("extend_group") {
        _ if !options.is_empty() => {
            Some(format!("The metadata contains unexpected keys: {}", keys(&options)))
        }
        Some(other) if !matches!(other, Value::Str(_) | Value::List(_)) => Some(format!(
            "The metadata contains unexpected key types: extend_group is {other} (expected type list)"
        )),
        _ => None,
    }
}

fn below<'a>(value: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().try_fold(value, |value, key| value.get(key))
}
