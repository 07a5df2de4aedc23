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
use engine_core::lock;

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
    /// Whether each action plugin runs once for all hosts.
    bypassing: Mutex<HashMap<String, bool>>,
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
            bypassing: Mutex::default(),
            finding: Mutex::default(),
        })
    }

    /// Whether an action plugin sets `BYPASS_HOST_LOOP`. If it cannot be loaded, its task says why.
    pub(crate) fn bypasses_hosts(&self, name: &str) -> bool {
        if let Some(known) = lock(&self.bypassing).get(name) {
            return *known;
        }
        let answer =
            self.ask(&Kind::Action.plugin(name), Request::Bypasses { name }, Access::none());
        *lock(&self.bypassing).entry(name.into()).or_insert(answer.is_ok_and(|it| it.is_truthy()))
    }
}
