//! The packages modules.

use crate::module::Module;

pub const MODULES: &[Module] = &[];
