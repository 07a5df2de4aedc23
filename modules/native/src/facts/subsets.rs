//! The collectors of facts, and which of them `gather_subset` chooses.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use serde_json::Value as Json;
use wire::module::{Result, Stop};

use super::{
    date_time, distribution, hardware, kernel, local, managers, network, platform, python,
    security, virtualization,
};
use crate::context::Context;
use crate::stage;

pub struct Request<'a> {
    pub context: &'a Context<'a>,
    pub timeout: Duration,
    pub fact_path: &'a Path,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Instant,
    /// It starts a program or may ask a server, so it gets a thread.
    Waits,
}

pub struct Collector {
    name: &'static str,
    /// Other names that choose it, separated by spaces.
    aliases: &'static str,
    needs: &'static [&'static str],
    pub pace: Pace,
    /// Whether it describes the machine, which a stage does not show as it is.
    is_of_machine: bool,
    collect: fn(&Request) -> Json,
}

impl Collector {
    const fn new(name: &'static str, collect: fn(&Request) -> Json) -> Self {
        Self { name, aliases: "", needs: &[], pace: Pace::Instant, is_of_machine: false, collect }
    }

    const fn also(self, aliases: &'static str) -> Self {
        Self { aliases, ..self }
    }

    const fn needs(self, needs: &'static [&'static str]) -> Self {
        Self { needs, ..self }
    }

    const fn waits(self) -> Self {
        Self { pace: Pace::Waits, ..self }
    }

    const fn of_machine(self) -> Self {
        Self { is_of_machine: true, ..self }
    }

    /// Gives an object of facts, named without `ansible_`.
    pub fn collect(&self, request: &Request) -> Json {
        let of_real_host = self.is_of_machine.then(|| stage::facts_outside(self.name));
        of_real_host.flatten().unwrap_or_else(|| (self.collect)(request))
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.aliases.split_whitespace().chain([self.name])
    }
}

const MINIMAL: &[Collector] = &[
    Collector::new("apparmor", |_| security::apparmor()),
    Collector::new("caps", |it| security::capabilities(it.context))
        .also("system_capabilities system_capabilities_enforced")
        .waits(),
    Collector::new("cmdline", |_| kernel::command_line()),
    Collector::new("date_time", |_| date_time::collect()),
    Collector::new("distribution", |it| distribution::collect(it.context))
        .also("distribution_major_version distribution_release distribution_version os_family"),
    Collector::new("dns", |_| network::dns()),
    Collector::new("env", |it| platform::environment(it.context)),
    Collector::new("fips", |_| security::fips()),
    Collector::new("local", |it| local::collect(it.context, it.fact_path)),
    Collector::new("lsb", |it| distribution::lsb(it.context)),
    Collector::new("pkg_mgr", |_| managers::package_facts()).needs(&["distribution"]),
    Collector::new("platform", |it| platform::collect(it.context))
        .also("architecture kernel kernel_version machine machine_id python_version system")
        .waits(),
    Collector::new("python", |it| python::collect(it.context)).waits(),
    Collector::new("selinux", |_| security::selinux()),
    Collector::new("service_mgr", |_| managers::service_facts())
        .of_machine()
        .needs(&["platform", "distribution"]),
    Collector::new("ssh_pub_keys", |_| security::ssh_host_keys()).also(
        "ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_ecdsa_public \
         ssh_host_key_ed25519_public ssh_host_key_rsa_public",
    ),
    Collector::new("user", |it| platform::user(it.context)).also(
        "effective_group_ids effective_user_id real_user_id user_dir user_gecos user_gid user_id \
         user_shell user_uid",
    ),
];

const FURTHER: &[Collector] = &[
    Collector::new("chroot", |_| kernel::chroot()).also("is_chroot").of_machine(),
    Collector::new("facter", |it| local::facter(it.context)),
    Collector::new("fibre_channel_wwn", |_| hardware::fibre_channel()),
    Collector::new("hardware", |it| hardware::collect(it.context, it.timeout))
        .of_machine()
        .also("devices mounts processor processor_cores processor_count")
        .needs(&["platform"]),
    Collector::new("iscsi", |_| hardware::iscsi()),
    Collector::new("loadavg", |_| kernel::load_average()),
    Collector::new("network", |_| network::collect())
        .of_machine()
        .also("all_ipv4_addresses all_ipv6_addresses default_ipv4 default_ipv6 interfaces")
        .needs(&["platform", "distribution"]),
    Collector::new("nvme", |_| hardware::nvme()),
    Collector::new("ohai", |it| local::ohai(it.context)),
    Collector::new("systemd", |it| managers::systemd_facts(it.context)).waits(),
    Collector::new("virtual", |_| virtualization::collect()).of_machine().also(
        "virtualization_role virtualization_tech_guest virtualization_tech_host \
         virtualization_type",
    ),
];

fn collectors() -> impl Iterator<Item = &'static Collector> {
    MINIMAL.iter().chain(FURTHER)
}

/// What the real host answers when a stage asks for one collector's facts.
pub fn of_machine(context: &Context, name: &str) -> Option<Json> {
    let request = Request { context, timeout: Duration::from_secs(10), fact_path: Path::new("") };
    collectors().find(|it| it.is_of_machine && it.name == name).map(|it| it.collect(&request))
}

/// `min` is chosen unless it is refused. A name beats its own `!name`, and what a chosen
/// collector needs comes whether it is refused or not.
pub fn select(subsets: &[String]) -> Result<Vec<&'static Collector>> {
    let given = |name: &str| subsets.iter().any(|subset| subset == name);
    let known: BTreeSet<_> = collectors().flat_map(Collector::names).chain(["all"]).collect();
    let is_bad =
        |name: &&String| !name.starts_with('!') && *name != "min" && !known.contains(&***name);
    if let Some(bad) = subsets.iter().find(is_bad) {
        let allowed = Vec::from_iter(known).join(", ");
        return Err(Stop::failed(format!(
            "Bad subset '{bad}' given to Ansible. gather_subset options allowed: {allowed}"
        )));
    }
    let groups = [(MINIMAL, !given("!min")), (FURTHER, given("all") && !given("!all"))];
    let chosen: Vec<_> = (groups.into_iter())
        .flat_map(|(group, whole)| {
            group.iter().filter(move |collector| {
                let refused = given(&format!("!{}", collector.name));
                collector.names().any(given) || (whole && !refused)
            })
        })
        .collect();
    let wanted = |name| chosen.iter().any(|it| it.name == name || it.needs.contains(&name));
    Ok(collectors().filter(|collector| wanted(collector.name)).collect())
}

#[cfg(test)]
mod tests {
    use super::select;

    fn chosen(subsets: &str) -> Vec<&'static str> {
        let subsets: Vec<_> = subsets.split(',').map(String::from).collect();
        select(&subsets).unwrap().iter().map(|collector| collector.name).collect()
    }

    #[test]
    fn subsets_combine_as_in_ansible() {
        assert!(chosen("!min").is_empty());
        assert_eq!(chosen("!hardware"), chosen("min"));
        assert_eq!(chosen("!all,!min,mounts,!hardware"), ["platform", "hardware"]);
        assert_eq!(chosen("!min,network,!distribution"), ["distribution", "platform", "network"]);
        assert!(!chosen("min,!env").contains(&"env"));
        assert!(chosen("all,!min").contains(&"loadavg") && !chosen("all,!min").contains(&"env"));
        assert!(select(&["bad".into()]).is_err());
    }
}
