//! The modules that run what the playbook names.

mod command;
mod library;
mod ping;
mod script;
mod staged;

use wire::invocation::LIBRARY_MODULE;

use crate::module::Module;

pub(super) const MODULES: &[Module] = &[
    Module::new::<command::Arguments>("command"),
    Module::new::<command::Shell>("shell"),
    Module::new::<ping::Arguments>("ping"),
    Module::new::<script::Arguments>("script"),
    Module::new::<library::Arguments>(LIBRARY_MODULE),
];
