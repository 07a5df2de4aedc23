//! Facts about the host. Each is a probe, mostly of `/proc`, `/sys` and `/etc`, and a parser.

mod date_time;
pub(super) mod distribution;
mod hardware;
pub(super) mod kernel;
mod local;
pub(super) mod managers;
mod network;
mod platform;
pub(super) mod python;
mod security;
mod setup;
mod subsets;
mod virtualization;

use crate::module::Module;

pub use subsets::of_machine;

pub(super) const MODULES: &[Module] = &[Module::new::<setup::Setup>("setup")];
