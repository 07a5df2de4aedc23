//! The modules for packages and their repositories.

mod apt;
mod debconf;
mod dpkg;
mod facts;
mod pip;
mod rpm;
mod sources;

use crate::module::Module;

pub(super) const MODULES: &[Module] = &[
    Module::new::<apt::Apt>("apt"),
    Module::new::<sources::key::AptKey>("apt_key"),
    Module::new::<sources::repository::Repository>("apt_repository"),
    Module::new::<sources::deb822::Deb822>("deb822_repository"),
    Module::new::<debconf::Debconf>("debconf"),
    Module::new::<rpm::dnf::Dnf>("dnf").with_aliases(&["yum"]),
    Module::new::<dpkg::divert::Divert>("dpkg_divert").in_collection("community.general"),
    Module::new::<dpkg::selections::Selections>("dpkg_selections"),
    Module::new::<facts::PackageFacts>("package_facts"),
    Module::new::<pip::Pip>("pip"),
    Module::new::<rpm::key::RpmKey>("rpm_key"),
    Module::new::<rpm::repository::YumRepository>("yum_repository"),
];
