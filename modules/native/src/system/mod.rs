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
    Module::new::<ssh::authorized_key::AuthorizedKey>("authorized_key")
        .in_collection(POSIX)
        .with_check_mode(),
    Module::new::<cron::Cron>("cron").with_check_mode(),
    Module::new::<getent::Getent>("getent").with_check_mode(),
    Module::new::<group::Group>("group").with_check_mode(),
    Module::new::<hostname::Hostname>("hostname").with_check_mode(),
    Module::new::<ssh::known_hosts::KnownHosts>("known_hosts").with_check_mode(),
    Module::new::<mount::Mount>("mount").in_collection(POSIX).with_check_mode(),
    Module::new::<services::service::Service>("service").with_check_mode(),
    Module::new::<services::facts::ServiceFacts>("service_facts").with_check_mode(),
    Module::new::<sysctl::Sysctl>("sysctl").in_collection(POSIX).with_check_mode(),
    Module::new::<services::systemd::Systemd>("systemd_service")
        .with_aliases(&["systemd"])
        .with_check_mode(),
    Module::new::<services::sysvinit::Sysvinit>("sysvinit").with_check_mode(),
    Module::new::<user::User>("user").with_check_mode(),
];
