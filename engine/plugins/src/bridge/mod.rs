//! Runs what only exists in Python, with the ansible-core that the user has installed.

mod cache;
mod conversation;
mod hosted;
mod inventory;
mod messages;
mod payloads;
mod pool;
mod scene;
mod server;
mod templating;
mod wire;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dsl::settings::Settings;

use crate::collections::{Collections, Kind};
pub use cache::{CachePlugin, FactStore};
pub use conversation::{Access, Conversation};
pub use messages::{Errand, Message, Remark, Request, Verdict};
pub use payloads::Packed;
use pool::Pool;
pub use scene::scene;
pub use server::Leash;
use server::Server;

/// One for each run. Until it is used, it has read nothing and started nothing.
pub struct Bridge {
    pub collections: Collections,
    settings: Arc<Settings>,
    pool: Pool,
    server: Mutex<Option<Server>>,
    /// The filters, tests and lookups that Python is known to have, and their files.
    functions: Mutex<HashMap<(Kind, String), PathBuf>>,
    /// Hosts that want the same plugin wait for one import.
    finding: Mutex<()>,
}

impl Bridge {
    pub fn new(settings: Arc<Settings>) -> Arc<Self> {
        Arc::new(Self {
            collections: Collections::new(settings.clone()),
            settings,
            pool: Pool::default(),
            server: Mutex::default(),
            functions: Mutex::default(),
            finding: Mutex::default(),
        })
    }
}
