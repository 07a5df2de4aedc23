//! Facts that outlast a run: in JSON files, or wherever one of Ansible's cache plugins keeps them.

mod jsonfile;

use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::settings::{Settings, ansible};
use dsl::value::Map;
use plugins::bridge::{Bridge, CachePlugin, FactStore};

use jsonfile::JsonFiles;

/// A cache is only a shortcut, so what goes wrong with one host's facts is a warning.
pub(crate) struct FactCache {
    settings: Arc<Settings>,
    store: Box<dyn FactStore>,
}

impl FactCache {
    /// Nothing if facts last only for the run.
    pub(super) fn open(settings: &Arc<Settings>, bridge: &Arc<Bridge>) -> Result<Option<Self>> {
        let plugin = settings.text(&ansible::CACHE_PLUGIN).unwrap_or_default();
        let name = plugin.trim_start_matches("ansible.builtin.");
        let store: Box<dyn FactStore> = match name.trim_start_matches("ansible.legacy.") {
            "" | "memory" => return Ok(None),
            "jsonfile" => Box::new(JsonFiles::open(settings)?),
            _ => match CachePlugin::open(bridge, &plugin) {
                Ok(plugin) => Box::new(plugin),
                // Ansible too goes on without a cache.
                Err(cause) => {
                    let message = format!("Cannot use the cache plugin '{plugin}': {cause}");
                    let help = "facts last only for this run; 'fact_caching = jsonfile' keeps them";
                    settings.warnings().push(Diagnostic::new(message).with_help(help));
                    return Ok(None);
                }
            },
        };
        Ok(Some(Self { settings: settings.clone(), store }))
    }

    pub fn load(&self, host: &str) -> Option<Map> {
        self.store.load(host).inspect_err(|cause| self.warn("read", host, cause)).ok()?
    }

    /// Replaces all that is cached for the host.
    pub fn store(&self, host: &str, facts: &Map) {
        self.store.store(host, facts).unwrap_or_else(|cause| self.warn("write", host, &cause));
    }

    pub fn clear(&self, host: &str) {
        self.store.clear(host).unwrap_or_else(|cause| self.warn("remove", host, &cause));
    }

    fn warn(&self, verb: &str, host: &str, cause: &str) {
        let message = format!("Cannot {verb} the cached facts of {host}: {cause}");
        self.settings.warnings().push(Diagnostic::new(message));
    }
}
