//! What a controller may ask about jobs, and what it is told.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    /// Where the records are. `~` and `$NAME` are expanded on the host.
    pub folder: String,
}

impl Request {
    /// Whether it is harmless to send again when a link drops. If not, its answer is collected.
    pub fn is_repeatable(&self) -> bool {
        true
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Answer {
    Failed(String),
}
