//! The native modules, by family.

pub mod commands;
pub mod facts;
pub mod files;
pub mod network;
pub mod packages;
pub mod system;
