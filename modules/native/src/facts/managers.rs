//! Which package manager and which service manager the host has.

use serde_json::{Value as Json, json};

use super::distribution::Distribution;
use crate::context::Context;
use crate::support::probe::{self, exists};

const PACKAGE_MANAGERS: &[(&str, &str)] = &[
    ("zypper", "/usr/bin/zypper"),
    ("pacman", "/usr/bin/pacman"),
    ("apk", "/sbin/apk"),
    ("portage", "/usr/bin/emerge"),
    ("xbps", "/usr/bin/xbps-install"),
    ("opkg", "/bin/opkg"),
    ("swupd", "/usr/bin/swupd"),
    ("urpmi", "/usr/sbin/urpmi"),
    ("apt", "/usr/bin/apt-get"),
    ("dnf", "/usr/bin/dnf"),
    ("yum", "/usr/bin/yum"),
];

/// The family decides before the programs do, since Debian packages dnf and Fedora packages apt.
pub fn package_manager() -> &'static str {
    match Distribution::of_host().family() {
        "Debian" => "apt",
        "RedHat" if exists("/run/ostree-booted") => "atomic_container",
        "RedHat" => {
            let is_dnf5 = |path| probe::link_name(path).is_some_and(|name| name == "dnf5");
            match ["/usr/bin/dnf", "/usr/bin/microdnf"].into_iter().find(|path| exists(path)) {
                Some(path) if is_dnf5(path) => "dnf5",
                None if exists("/usr/bin/yum") => "yum",
                _ => "dnf",
            }
        }
        _ => PACKAGE_MANAGERS.iter().find(|(_, path)| exists(path)).map_or("unknown", |it| it.0),
    }
}

pub fn is_systemd_running() -> bool {
    exists("/run/systemd/system")
}

/// The name of process 1, unless that says nothing: then what is installed.
pub fn service_manager() -> String {
    let first = probe::read_or_empty("/proc/1/comm");
    let name = match first.as_str() {
        "procd" => "openwrt_init",
        "runit-init" => "runit",
        "svscan" => "svc",
        "openrc-init" => "openrc",
        name if !matches!(name, "" | "init") && !name.ends_with("sh") => name,
        _ if is_systemd_running() => "systemd",
        _ if exists("/sbin/initctl") && exists("/etc/init") => "upstart",
        _ if exists("/sbin/openrc") => "openrc",
        _ if probe::link_name("/sbin/init").is_some_and(|name| name == "systemd") => "systemd",
        _ if exists("/etc/init.d") => "sysvinit",
        _ if exists("/etc/dinit.d") => "dinit",
        _ => "service",
    };
    name.into()
}

pub fn package_facts() -> Json {
    json!({ "pkg_mgr": package_manager() })
}

pub fn service_facts() -> Json {
    json!({ "service_mgr": service_manager() })
}

pub fn systemd_facts(context: &Context) -> Json {
    let banner = is_systemd_running().then(|| probe::output(context, "systemctl", &["--version"]));
    banner.flatten().and_then(|banner| parse_systemd_banner(&banner)).unwrap_or_default()
}

fn parse_systemd_banner(banner: &str) -> Option<Json> {
    let version: u32 = banner.split_whitespace().nth(1)?.parse().ok()?;
    Some(json!({ "systemd": { "version": version, "features": banner.lines().nth(1)? } }))
}

#[cfg(test)]
mod tests {
    use super::{json, parse_systemd_banner};

    #[test]
    fn systemd_has_a_version_and_features() {
        let facts = parse_systemd_banner("systemd 252 (252.39-1~deb12u1)\n+PAM -IDN\n");
        assert_eq!(facts.unwrap()["systemd"], json!({ "version": 252, "features": "+PAM -IDN" }));
    }
}
