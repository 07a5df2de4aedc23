//! Runs a task graph on hosts, and reports what happens as events.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

mod actions;
pub mod check;
mod executor;
pub mod fleet;
mod jobs;
mod module_defaults;
pub mod project;
pub mod queue;
pub mod run;
mod step;
mod worker;

pub use connect::{AgentImage, Defaults, Keywords};
pub use engine_core::{Exit, release, terminal};
pub use journal::{Choice, Store};
pub use report::{Occasion, Selection};
