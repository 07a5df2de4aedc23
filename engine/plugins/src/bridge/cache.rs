//! Cache plugins that are written in Python.

use std::sync::Arc;

use dsl::value::{Map, Trust, Value};

use super::Bridge;
use super::conversation::Access;
use super::pool::Request;

/// Where the facts are. An error is the cause, for a message.
pub trait FactStore: Send + Sync {
    /// Nothing if the facts are missing or too old. No string in them is a template.
    fn load(&self, host: &str) -> Result<Option<Map>, String>;
    fn store(&self, host: &str, facts: &Map) -> Result<(), String>;
    fn clear(&self, host: &str) -> Result<(), String>;
}

pub struct CachePlugin {
    bridge: Arc<Bridge>,
    name: String,
}

impl CachePlugin {
    pub fn open(bridge: &Arc<Bridge>, name: &str) -> Result<Self, String> {
        let plugin = Self { bridge: bridge.clone(), name: name.into() };
        plugin.ask("cache_check", &[])?;
        Ok(plugin)
    }

    fn ask(&self, verb: &'static str, arguments: &[Value]) -> Result<Value, String> {
        let request = Request {
            user: format!("the cache plugin '{}'", self.name),
            verb,
            arguments: [&[Value::from(self.name.as_str())], arguments].concat(),
            access: Access::none(),
        };
        self.bridge.ask(request).map_err(|error| error.message)
    }
}

impl FactStore for CachePlugin {
    fn load(&self, host: &str) -> Result<Option<Map>, String> {
        Ok(self.ask("cache_load", &[host.into()])?.as_map().cloned())
    }

    fn store(&self, host: &str, facts: &Map) -> Result<(), String> {
        let facts = Value::from(facts.clone()).with_trust(Trust::Data);
        self.ask("cache_store", &[host.into(), facts]).map(drop)
    }

    fn clear(&self, host: &str) -> Result<(), String> {
        self.ask("cache_clear", &[host.into()]).map(drop)
    }
}
