//! The kinds of plugin, and where Ansible keeps each.

use std::path::PathBuf;

use dsl::settings::{Setting, Settings, ansible};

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
    Connection,
    Become,
}

impl Kind {
    fn section_and_setting(self) -> (&'static str, Setting) {
        match self {
            Self::Module => ("modules", ansible::DEFAULT_MODULE_PATH),
            Self::Action => ("action", ansible::DEFAULT_ACTION_PLUGIN_PATH),
            Self::Filter => ("filter", ansible::DEFAULT_FILTER_PLUGIN_PATH),
            Self::Test => ("test", ansible::DEFAULT_TEST_PLUGIN_PATH),
            Self::Lookup => ("lookup", ansible::DEFAULT_LOOKUP_PLUGIN_PATH),
            Self::Inventory => ("inventory", ansible::DEFAULT_INVENTORY_PLUGIN_PATH),
            Self::Vars => ("vars", ansible::DEFAULT_VARS_PLUGIN_PATH),
            Self::Callback => ("callback", ansible::DEFAULT_CALLBACK_PLUGIN_PATH),
            Self::Connection => ("connection", ansible::DEFAULT_CONNECTION_PLUGIN_PATH),
            Self::Become => ("become", ansible::BECOME_PLUGIN_PATH),
        }
    }

    /// Its folder in a collection's `plugins`, and its section in `meta/runtime.yml`.
    pub fn section(self) -> &'static str {
        self.section_and_setting().0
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
        settings.paths(&self.section_and_setting().1)
    }
}
