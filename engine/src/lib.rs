//! Runs a task graph on hosts, and reports what happens as events.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

mod actions;
mod bridge;
mod catalog;
pub mod check;
mod connection;
mod events;
pub mod jobs;
pub mod journal;
mod lookups;
pub mod project;
pub mod queue;
pub mod report;
pub mod run;
mod services;
mod strategy;
mod worker;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use connection::{AgentImage, Defaults, Keywords};

/// A panic fails one task and no more, and no lock guards anything that it could leave half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
