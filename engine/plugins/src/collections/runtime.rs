//! A collection's `meta/runtime.yml`: its redirects and its action groups.

use std::path::Path;

use dsl::value::Value;

use super::{Kind, Result};

pub(super) struct Runtime(Value);

/// What a collection says about one of its names.
pub(super) struct Routing {
    pub redirect: Option<String>,
    /// Why the name is gone.
    pub tombstone: Option<String>,
    /// The action that runs this module.
    pub action_plugin: Option<String>,
}

#[derive(Default)]
pub(super) struct Group {
    pub members: Vec<String>,
    pub extends: Vec<String>,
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
            action_plugin: text(field("action_plugin")),
        }
    }

    pub fn group(&self, name: &str) -> Option<Group> {
        let mut group = Group::default();
        for entry in below(&self.0, &["action_groups", name])?.as_list()? {
            group.members.extend(entry.as_str().map(String::from));
            if let Some(others) = below(entry, &["metadata", "extend_group"]) {
                let names = others.spread().iter().filter_map(Value::as_str);
                group.extends.extend(names.map(String::from));
            }
        }
        Some(group)
    }
}

fn below<'a>(value: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().try_fold(value, |value, key| value.get(key))
}
