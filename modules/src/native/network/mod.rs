//! The network modules.

use crate::module::Module;

pub const MODULES: &[Module] = &[];
