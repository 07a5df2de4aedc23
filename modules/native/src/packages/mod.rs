//! The modules for packages and their repositories.

mod apt;
mod debconf;
mod dpkg;
mod facts;
mod pip;
mod sources;

use crate::module::Module;

pub(super) const MODULES: &[Module] = &[
    Module::new::<apt::Apt>("apt").with_check_mode(),
    Module::new::<sources::key::AptKey>("apt_key").with_check_mode(),
    Module::new::<sources::repository::Repository>("apt_repository").with_check_mode(),
    Module::new::<sources::deb822::Deb822>("deb822_repository").with_check_mode(),
    Module::new::<debconf::Debconf>("debconf").with_check_mode(),
    Module::new::<dpkg::selections::Selections>("dpkg_selections").with_check_mode(),
    Module::new::<facts::PackageFacts>("package_facts").with_check_mode(),
    Module::new::<pip::Pip>("pip").with_check_mode(),
];
