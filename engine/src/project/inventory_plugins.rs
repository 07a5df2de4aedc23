//! What an inventory needs from outside: its scripts, cached facts and Python plugins.

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::{Entity, Offer, Plugins, Stage};
use dsl::loader::Loader;
use dsl::settings::{Settings, inventory};
use dsl::value::{Map, Value};
use plugins::bridge::Bridge;

use super::{FactCache, script};

pub(super) struct InventoryPlugins {
    pub settings: Arc<Settings>,
    pub facts: Option<Arc<FactCache>>,
    pub loader: Arc<Loader>,
    pub bridge: Arc<Bridge>,
}

impl Plugins for InventoryPlugins {
    fn cached_facts(&self, host: &str) -> Option<Map> {
        self.facts.as_ref()?.load(host)
    }

    fn is_script(&self, path: &Path) -> bool {
        script::is_program(path)
    }

    fn inventory(&self, name: &str, offer: Offer) -> Result<Option<Value>> {
        self.bridge.inventory(name, offer, &self.loader)
    }

    fn variables(&self, folder: &Path, stage: Stage, entity: Entity) -> Result<Option<Map>> {
        self.bridge.variables(folder, stage, entity, &self.loader)
    }

    fn run_script(&self, path: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = script::run(path, arguments, Stdio::piped())?;
        let complaint = String::from_utf8_lossy(output.stderr.trim_ascii());
        if !output.status.success() {
            let (path, status) = (path.display(), output.status);
            let message = format!("Inventory script {path} failed ({status}). {complaint}");
            return Err(Diagnostic::new(message.trim_end()));
        }
        if !complaint.is_empty() && self.settings.is_on(&inventory::SCRIPT_SHOWS_STDERR) {
            self.settings.warnings().push(Diagnostic::new(complaint));
        }
        Ok(output.stdout)
    }
}
