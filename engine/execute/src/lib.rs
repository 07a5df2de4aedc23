//! Runs one task on one host. From the top down: a [`worker`] renders it into a [`step`], and gives
//! that to one of the [`actions`] or straight to its [`executor`], which keeps [`jobs`].

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

pub mod actions;
mod executor;
mod inventory;
pub mod jobs;
mod module_defaults;
pub mod queue;
mod rehearsal;
mod spool;
mod step;
mod worker;

pub use executor::{Means, is_self_contained, note_secrets};
pub use rehearsal::Rehearsal;
pub use step::connection_keywords;
pub use worker::{Pool, Prospect, Scout, Services, TaskDefaults};
