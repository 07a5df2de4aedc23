//! Runs what only exists in Python, with the ansible-core that the user has installed.

mod action;
mod cache;
mod callbacks;
mod catalog;
mod conversation;
mod inventory;
mod module;
mod payloads;
mod pool;
mod server;
mod task;
mod templating;
mod wire;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dsl::settings::Settings;
use dsl::value::Text;

pub(crate) use cache::CachePlugin;
pub use catalog::{Bridged, Collections, Kind, Route};
use payloads::Built;
use server::{Leash, Server, Worker};

/// One for each run. Until it is used, it has read nothing and started nothing.
pub struct Bridge {
    pub collections: Collections,
    settings: Arc<Settings>,
    idle: Mutex<Vec<(Worker, Leash)>>,
    server: Mutex<Option<Server>>,
    /// The filters, tests and lookups that Python is known to have, and their files.
    functions: Mutex<HashMap<(Kind, String), PathBuf>>,
    payloads: Mutex<HashMap<PathBuf, Slot<Built>>>,
    /// The Python found on each host.
    interpreters: Mutex<HashMap<Host, String>>,
}

/// Name, address and port.
type Host = (Text, String, Option<u16>);

/// Locked while its content is being made.
type Slot<T> = Arc<Mutex<Option<Arc<T>>>>;

impl Bridge {
    pub fn new(settings: Arc<Settings>) -> Arc<Self> {
        Arc::new(Self {
            collections: Collections::new(settings.clone()),
            settings,
            idle: Mutex::default(),
            server: Mutex::default(),
            functions: Mutex::default(),
            payloads: Mutex::default(),
            interpreters: Mutex::default(),
        })
    }
}
