//! The playbook language: text in, task graph out.
//!
//! This crate opens no file and starts no process. Its caller supplies the world through traits.
//!
//! Each module uses only those before it: `spelling`, `source`, `value`, `secrets`, `vault`,
//! `diagnostic`, `settings`, `yaml`, `loader`, `template`, `inventory`, `model`, `variables`, `parser`.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

pub mod diagnostic;
pub mod guess;
pub mod inventory;
pub mod loader;
pub mod model;
pub mod parser;
pub mod secrets;
pub mod settings;
mod source;
pub mod spelling;
pub mod template;
pub mod value;
pub mod variables;
pub mod vault;
pub mod yaml;
