//! What every task of one run shares.

use std::sync::Arc;

use dsl::loader::Loader;
use dsl::settings::Settings;

use crate::catalog::Catalog;
use crate::connection::Connections;
use crate::events::Events;
use crate::jobs;
use crate::queue::Queue;
use crate::run::TaskDefaults;

pub(crate) struct Services {
    pub settings: Arc<Settings>,
    pub loader: Arc<Loader>,
    pub catalog: Arc<Catalog>,
    pub connections: Connections,
    pub events: Events,
    pub jobs: jobs::Register,
    pub queue: Option<Queue>,
    pub defaults: TaskDefaults,
}
