//! The host queue: one run at a time, in order of arrival.

use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

use crate::context::Caller;

/// A place dies with its link, so every request is harmless to send again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// The queue's folder, or `None` for the machine's own.
    pub folder: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Answer {
    Failed(String),
}

/// Serves one request. A wait ends once `cancelled` is set.
pub fn handle(_: Request, _: &dyn Caller, _: &AtomicBool) -> Answer {
    Answer::Failed("this agent keeps no queue".into())
}

/// Gives up every place that this process holds. The agent calls it when its link drops.
pub fn release_all() {}
