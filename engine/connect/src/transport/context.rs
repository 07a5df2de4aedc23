//! What all the logins of one run share.

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use dsl::diagnostic::Diagnostic;
use dsl::settings::{Settings, understudy};
use engine_core::events::Events;
use tokio::sync::watch;
use wire::protocol::Urgency;

use super::private_folder::PrivateFolders;
use super::{Questions, Route};
use crate::admission::Admission;
use crate::images::{Agents, Images};

pub struct Context {
    pub settings: Arc<Settings>,
    /// Where the commands that log in are shown, at `-vvv`.
    pub events: OnceLock<Events>,
    pub images: Images,
    pub questions: Questions,
    pub private_folders: PrivateFolders,
    pub local_folder: Mutex<Option<PathBuf>>,
    /// For `raw` commands. Each has a receiver until it has stopped.
    pub urgency: watch::Sender<Urgency>,
    pub admission: Admission,
    pub first_id: AtomicU64,
    pub silence_limit: Duration,
    pub reconnect_limit: Duration,
}

impl Context {
    pub fn new(agents: Agents, settings: Arc<Settings>) -> Result<Self, Diagnostic> {
        let seconds = |setting, least: f64| {
            settings
                .float(setting)
                .map(|seconds| Duration::from_secs_f64(seconds.clamp(least, 1e6)))
        };
        Ok(Self {
            images: Images::new(agents, &settings),
            questions: Questions::default(),
            private_folders: PrivateFolders::default(),
            local_folder: Mutex::default(),
            urgency: watch::Sender::new(Urgency::Prompt),
            admission: Admission::new(),
            events: OnceLock::new(),
            first_id: AtomicU64::new(0),
            silence_limit: seconds(&understudy::SILENCE_LIMIT, 0.1)?,
            reconnect_limit: seconds(&understudy::RECONNECT_LIMIT, 0.0)?,
            settings,
        })
    }

    /// How long a login, or a become program, may take over each step of its start.
    pub fn patience(&self, route: &Route) -> Duration {
        route.ssh().map_or(Duration::from_secs(10), |ssh| ssh.timeout) + self.silence_limit
    }
}
