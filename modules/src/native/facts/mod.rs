//! The facts modules.

use crate::module::Module;

pub const MODULES: &[Module] = &[];
