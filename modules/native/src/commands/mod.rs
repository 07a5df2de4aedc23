//! The modules that run what the playbook names.

mod command;
mod library;
mod ping;
mod script;
mod staged;

use wire::invocation::LIBRARY_MODULE;

use crate::module::Module;

pub(crate) const MODULES: &[Module] = &[
    Module::new::<command::Arguments>("command").with_check_mode(),
    Module::new::<command::Shell>("shell").with_check_mode(),
    Module::new::<ping::Arguments>("ping").with_check_mode(),
    Module::new::<script::Arguments>("script").with_check_mode(),
    Module::new::<library::Arguments>(LIBRARY_MODULE).with_check_mode(),
];
