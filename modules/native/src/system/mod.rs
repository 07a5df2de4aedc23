//! The modules for services, accounts, keys and the kernel's settings.

mod cron;
mod getent;
mod group;
mod hostname;
mod mount;
mod services;
mod ssh;
mod sysctl;
mod user;

use crate::module::Module;

const POSIX: &str = "ansible.posix";

pub(super) const MODULES: &[Module] = &[
    Module::new::<ssh::authorized_key::AuthorizedKey>("authorized_key").in_collection(POSIX),
    Module::new::<cron::Cron>("cron"),
    Module::new::<getent::Getent>("getent"),
    Module::new::<group::Group>("group"),
    Module::new::<hostname::Hostname>("hostname"),
    Module::new::<ssh::known_hosts::KnownHosts>("known_hosts"),
    Module::new::<mount::Mount>("mount").in_collection(POSIX),
    Module::new::<services::service::Service>("service"),
    Module::new::<services::facts::ServiceFacts>("service_facts"),
    Module::new::<sysctl::Sysctl>("sysctl").in_collection(POSIX),
    Module::new::<services::systemd::Systemd>("systemd_service").with_aliases(&["systemd"]),
    Module::new::<services::sysvinit::Sysvinit>("sysvinit"),
    Module::new::<user::User>("user"),
];
