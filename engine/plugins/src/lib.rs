//! Finds the user's Ansible and its content, and runs Python plugins and lookups.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

pub mod bridge;
mod catalog;
mod collections;
pub mod lookups;
mod rejected_modules;
mod waiting;

pub use catalog::Catalog;
pub use collections::{Bridged, Installation, Kind, Route, brings_plugins};
pub use waiting::{Opened, blocking};
