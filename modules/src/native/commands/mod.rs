//! The modules that run what the playbook names.

mod command;
mod ping;

use crate::module::Module;

pub const MODULES: &[Module] = &[
    Module::new::<command::Arguments>("command").with_check_mode(),
    Module::new::<command::Shell>("shell").with_check_mode(),
    Module::new::<ping::Arguments>("ping").with_check_mode(),
];
