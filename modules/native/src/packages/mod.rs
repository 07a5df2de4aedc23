//! The modules for packages and their repositories.

mod apt;
mod debconf;
mod dpkg;
mod facts;
mod pip;
mod sources;

use crate::module::Module;

pub(super) const MODULES: &[Module] = &[
    Module::new::<apt::Apt>("apt"),
    Module::new::<sources::key::AptKey>("apt_key"),
    Module::new::<sources::repository::Repository>("apt_repository"),
    Module::new::<sources::deb822::Deb822>("deb822_repository"),
    Module::new::<debconf::Debconf>("debconf"),
    Module::new::<dpkg::selections::Selections>("dpkg_selections"),
    Module::new::<facts::PackageFacts>("package_facts"),
    Module::new::<pip::Pip>("pip"),
];
