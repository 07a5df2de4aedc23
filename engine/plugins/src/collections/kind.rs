//! The kinds of plugin, and where Ansible keeps each.

use std::path::PathBuf;

use dsl::settings::{Setting, Settings};
use engine_core::folders;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Module,
    Action,
    Filter,
    Test,
    Lookup,
    Inventory,
    Vars,
    Callback,
}

impl Kind {
    /// Its folder in a collection's `plugins`, and its section in `meta/runtime.yml`.
    pub fn section(self) -> &'static str {
        match self {
            Self::Module => "modules",
            Self::Action => "action",
            Self::Filter => "filter",
            Self::Test => "test",
            Self::Lookup => "lookup",
            Self::Inventory => "inventory",
            Self::Vars => "vars",
            Self::Callback => "callback",
        }
    }

    /// Its folder in a role, or beside a playbook.
    pub(super) fn folder(self) -> String {
        match self {
            Self::Module => "library".into(),
            other => format!("{}_plugins", other.section()),
        }
    }

    /// The folders that the settings name for it.
    pub(super) fn configured_folders(self, settings: &Settings) -> Vec<PathBuf> {
        macro_rules! setting {
            ($env:literal, $key:literal) => {
                Setting { env: &[$env], ini: &[("defaults", $key)] }
            };
        }
        let setting = match self {
            Self::Module => setting!("ANSIBLE_LIBRARY", "library"),
            Self::Action => setting!("ANSIBLE_ACTION_PLUGINS", "action_plugins"),
            Self::Filter => setting!("ANSIBLE_FILTER_PLUGINS", "filter_plugins"),
            Self::Test => setting!("ANSIBLE_TEST_PLUGINS", "test_plugins"),
            Self::Lookup => setting!("ANSIBLE_LOOKUP_PLUGINS", "lookup_plugins"),
            Self::Inventory => setting!("ANSIBLE_INVENTORY_PLUGINS", "inventory_plugins"),
            Self::Vars => setting!("ANSIBLE_VARS_PLUGINS", "vars_plugins"),
            Self::Callback => setting!("ANSIBLE_CALLBACK_PLUGINS", "callback_plugins"),
        };
        let below = format!("plugins/{}", self.section());
        settings.paths(&setting).unwrap_or_else(|| default_folders(settings, &below))
    }
}

/// The user's folder of this name, then the system's.
pub(super) fn default_folders(settings: &Settings, below: &str) -> Vec<PathBuf> {
    let home = folders::ansible_home(settings);
    vec![home.join(below), PathBuf::from("/usr/share/ansible").join(below)]
}
