//! The modules for PAM's configuration.

pub(super) mod limits;
mod rule;
pub(super) mod service;
