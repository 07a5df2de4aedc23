//! Cache plugins that are written in Python.

use std::sync::Arc;

use dsl::value::{Map, Trust, Value};

use super::{Access, Bridge, Request};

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
        plugin.ask(Request::OpenCache { plugin: name })?;
        Ok(plugin)
    }

    fn ask(&self, request: Request) -> Result<Value, String> {
        let user = format!("the cache plugin '{}'", self.name);
        self.bridge.ask(&user, request, Access::none()).map_err(|error| error.message)
    }
}

impl FactStore for CachePlugin {
    fn load(&self, host: &str) -> Result<Option<Map>, String> {
        Ok(self.ask(Request::LoadFacts { plugin: &self.name, host })?.as_map().cloned())
    }

    fn store(&self, host: &str, facts: &Map) -> Result<(), String> {
        let facts = Value::from(facts.clone()).with_trust(Trust::Data);
        self.ask(Request::StoreFacts { plugin: &self.name, host, facts }).map(drop)
    }

    fn clear(&self, host: &str) -> Result<(), String> {
        self.ask(Request::ClearFacts { plugin: &self.name, host }).map(drop)
    }
}
