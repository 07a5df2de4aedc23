//! The modules for services, accounts, keys and the kernel's settings.

mod alternatives;
mod cron;
mod getent;
mod group;
mod hostname;
mod iptables;
mod locale_gen;
mod modprobe;
mod mount;
mod pam;
mod services;
mod ssh;
mod sysctl;
mod timezone;
mod user;

use crate::module::Module;

const CRYPTO: &str = "community.crypto";
const GENERAL: &str = "community.general";
const POSIX: &str = "ansible.posix";

pub(super) const MODULES: &[Module] = &[
    Module::new::<alternatives::Alternatives>("alternatives").in_collection(GENERAL),
    Module::new::<ssh::authorized_key::AuthorizedKey>("authorized_key").in_collection(POSIX),
    Module::new::<cron::Cron>("cron"),
    Module::new::<getent::Getent>("getent"),
    Module::new::<group::Group>("group"),
    Module::new::<hostname::Hostname>("hostname"),
    Module::new::<iptables::Iptables>("iptables"),
    Module::new::<ssh::known_hosts::KnownHosts>("known_hosts"),
    Module::new::<locale_gen::LocaleGen>("locale_gen").in_collection(GENERAL),
    Module::new::<modprobe::Modprobe>("modprobe").in_collection(GENERAL),
    Module::new::<mount::Mount>("mount").in_collection(POSIX),
    Module::new::<ssh::keypair::Keypair>("openssh_keypair").in_collection(CRYPTO),
    Module::new::<pam::limits::Limits>("pam_limits").in_collection(GENERAL),
    Module::new::<pam::service::Pamd>("pamd").in_collection(GENERAL),
    Module::new::<services::service::Service>("service"),
    Module::new::<services::facts::ServiceFacts>("service_facts"),
    Module::new::<sysctl::Sysctl>("sysctl").in_collection(POSIX),
    Module::new::<services::systemd::Systemd>("systemd_service").with_aliases(&["systemd"]),
    Module::new::<services::sysvinit::Sysvinit>("sysvinit"),
    Module::new::<timezone::Timezone>("timezone").in_collection(GENERAL),
    Module::new::<user::User>("user"),
];
