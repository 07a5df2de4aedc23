//! What the workers of one run share.

use engine_core::events::Events;

use crate::executor::Means;
use crate::queue::Queue;

pub struct Services {
    pub means: Means,
    pub events: Events,
    pub queue: Option<Queue>,
    pub defaults: TaskDefaults,
}

/// What holds for a task that does not say otherwise.
#[derive(Clone, Default)]
pub struct TaskDefaults {
    pub check_mode: bool,
    pub diff: bool,
    pub no_log: bool,
    pub verbosity: u8,
    pub poll_seconds: f64,
    pub timeout_seconds: f64,
}

impl Services {
    /// For the end of the run, before its connections close.
    pub async fn wind_down(&self) {
        self.means.jobs.secrets.remove_remains(&self.means.hosts).await;
        self.means.seats.end_logins(&self.means.catalog.bridge).await;
        self.queue.iter().for_each(Queue::stop_guarding);
    }
}
