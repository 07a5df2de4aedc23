//! The modules and actions that a task may name: ours, and those that the bridge finds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dsl::diagnostic::Diagnostic;
use dsl::loader::Loader;
use dsl::spelling::short_name;
use dsl::value::Text;

use crate::Route;
use crate::bridge::Bridge;
use crate::rejected_modules::RejectedModules;

pub struct Catalog {
    pub bridge: Arc<Bridge>,
    rejected: RejectedModules,
    /// The short names of the engine's actions.
    actions: Vec<&'static str>,
}

impl Catalog {
    pub fn new(
        bridge: Arc<Bridge>,
        loader: &Loader,
        actions: Vec<&'static str>,
    ) -> Result<Self, Diagnostic> {
        Ok(Self { bridge, rejected: RejectedModules::read(loader)?, actions })
    }

    fn is_native(&self, name: &str) -> bool {
        self.actions.contains(&short_name(name))
            || wire::catalog::find(name).is_some()
            || dsl::parser::STRUCTURAL.contains(&short_name(name))
    }

    pub fn route(&self, name: &str, collections: &[Text]) -> Result<Route, String> {
        self.rejected.allow(name)?;
        self.bridge.collections.route(name, collections, &|name| self.is_native(name))
    }

    /// Whether `module` takes what `module_defaults` has under `key`. A built-in one answers to
    /// its short name even where a module of the user's own has taken that name.
    pub fn answers_to(&self, module: &str, key: &str, collections: &[Text]) -> bool {
        let resolved = |name| self.route(name, collections).map(|route| route.name());
        module == key
            || module.strip_prefix("ansible.builtin.") == Some(short_name(key))
            || resolved(module).is_ok_and(|module| resolved(key) == Ok(module))
    }

    pub fn is_in_group(
        &self,
        module: &str,
        group: &str,
        collections: &[Text],
    ) -> Result<bool, String> {
        let is_native = |name: &str| self.is_native(name);
        let members = self.bridge.collections.action_group(group, collections, &is_native)?;
        Ok(self.route(module, collections).is_ok_and(|route| members.contains(&route.name())))
    }
}

impl dsl::parser::Catalog for Catalog {
    fn check(&self, module: &str, collections: &[Text]) -> Result<(), String> {
        self.route(module, collections).map(drop)
    }

    fn is_for_the_play(&self, module: &str, collections: &[Text]) -> bool {
        let Ok(Route::Bridge(bridged)) = self.route(module, collections) else { return false };
        bridged.action.as_ref().is_some_and(|plugin| self.bridge.bypasses_hosts(plugin))
    }

    fn names(&self) -> Vec<String> {
        let modules = wire::catalog::all().map(|module| module.name.as_str());
        let own = self.actions.iter().copied().chain(modules);
        own.map(String::from).chain(self.bridge.collections.module_names()).collect()
    }

    fn add_plugin_folder(&self, folder: &Path) {
        if !dsl::guess::is_on() {
            self.bridge.collections.add_plugin_folder(folder);
        }
    }

    fn collection(&self, name: &str) -> Option<PathBuf> {
        self.bridge.collections.collection(name)
    }
}
