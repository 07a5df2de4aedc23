//! The playbook language: text in, task graph out.
//!
//! This crate opens no file and starts no process. Its caller supplies the world through traits.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

pub mod diagnostic;
pub mod graph;
pub mod inventory;
pub mod loader;
pub mod playbook;
pub mod settings;
mod spelling;
pub mod template;
pub mod value;
pub mod variables;
pub mod vault;
pub mod yaml;
