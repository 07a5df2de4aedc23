//! The kinds of plugin, and where Ansible keeps each.

use std::path::PathBuf;

use dsl::settings::{Settings, ansible};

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

    /// One of this kind, as a message names it.
    pub(crate) fn plugin(self, name: &str) -> String {
        format!("the {} plugin '{name}'", self.section())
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
        let setting = match self {
            Self::Module => ansible::DEFAULT_MODULE_PATH,
            Self::Action => ansible::DEFAULT_ACTION_PLUGIN_PATH,
            Self::Filter => ansible::DEFAULT_FILTER_PLUGIN_PATH,
            Self::Test => ansible::DEFAULT_TEST_PLUGIN_PATH,
            Self::Lookup => ansible::DEFAULT_LOOKUP_PLUGIN_PATH,
            Self::Inventory => ansible::DEFAULT_INVENTORY_PLUGIN_PATH,
            Self::Vars => ansible::DEFAULT_VARS_PLUGIN_PATH,
            Self::Callback => ansible::DEFAULT_CALLBACK_PLUGIN_PATH,
        };
        settings.paths(&setting)
    }
}
