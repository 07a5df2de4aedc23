//! Runs what only exists in Python, with the ansible-core that the user has installed.

mod catalog;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dsl::settings::Settings;
use dsl::template::{self, NoPlugins, Plugins, Renderer};
use dsl::value::{Map, Value};

pub use catalog::{Bridged, Collections, Kind, Route};

/// One for each run. Until it is used, it has read nothing and started nothing.
pub struct Bridge {
    pub collections: Collections,
}

impl Bridge {
    pub fn new(settings: Arc<Settings>) -> Arc<Self> {
        Arc::new(Self { collections: Collections::new(settings) })
    }
}

impl Plugins for Bridge {
    fn lookup(
        &self,
        name: &str,
        terms: &[Value],
        options: &Map,
        renderer: &Renderer,
    ) -> template::Result<Vec<Value>> {
        NoPlugins.lookup(name, terms, options, renderer)
    }
}

/// Everything behind the bridge's locks is a cache, which a panic elsewhere leaves usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
