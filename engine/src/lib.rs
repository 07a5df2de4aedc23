//! Runs a task graph on hosts, and reports what happens as events.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

pub mod check;
pub mod fleet;
pub mod project;
pub mod pull;
pub mod run;

pub use connect::{Agents, Archive, Defaults, Image, Keywords, act_as_askpass};
pub use engine_core::{Exit, terminal};
pub use execute::queue;
pub use journal::{Choice, Extent, Store};
pub use report::{Occasion, Selection};
