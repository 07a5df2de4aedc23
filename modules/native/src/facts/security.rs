//! Security modules, capabilities and host keys.

use serde_json::{Value as Json, json};
use wire::module::Object;

use crate::context::Context;
use crate::support::probe;

pub fn apparmor() -> Json {
    let enabled = probe::exists("/sys/kernel/security/apparmor");
    json!({ "apparmor": { "status": if enabled { "enabled" } else { "disabled" } } })
}

pub fn fips() -> Json {
    json!({ "fips": probe::number("/proc/sys/crypto/fips_enabled") == Some(1) })
}

pub fn selinux() -> Json {
    let config = probe::read("/etc/selinux/config");
    let state = match (probe::number("/sys/fs/selinux/enforce"), config) {
        (Some(enforce), Some(config)) => {
            let config = probe::assignments(&config);
            json!({
                "status": "enabled",
                "policyvers": probe::number("/sys/fs/selinux/policyvers"),
                "config_mode": config.get("SELINUX").unwrap_or(&"unknown"),
                "mode": if enforce == 1 { "enforcing" } else { "permissive" },
                "type": config.get("SELINUXTYPE").unwrap_or(&"targeted"),
            })
        }
        _ => json!({ "status": "disabled" }),
    };
    // Playbooks read the second fact as "can the engine handle SELinux", which needs no Python here.
    json!({ "selinux": state, "selinux_python_present": true })
}

/// These two facts are pieces of what `capsh` prints, and `N/A` without it.
pub fn capabilities(context: &Context) -> Json {
    parse_capabilities(&probe::output(context, "capsh", &["--print"]).unwrap_or_default())
}

fn parse_capabilities(printed: &str) -> Json {
    let current = probe::pairs(printed, ':').find(|(name, _)| *name == "Current");
    let (enforced, names) = match current {
        None => ("N/A", json!("N/A")),
        Some((_, "=ep")) => ("False", json!([])),
        Some((_, sets)) => {
            let names = sets.split('=').nth(1).unwrap_or_default().split(',');
            ("True", names.map(str::trim).collect())
        }
    };
    json!({ "system_capabilities_enforced": enforced, "system_capabilities": names })
}

pub fn ssh_host_keys() -> Json {
    let mut facts = Object::new();
    for algorithm in ["dsa", "rsa", "ecdsa", "ed25519"] {
        let read = |folder| probe::read(format!("{folder}/ssh_host_{algorithm}_key.pub"));
        let line = ["/etc/ssh", "/etc/openssh", "/etc"].into_iter().find_map(read);
        let mut words = line.as_deref().unwrap_or_default().split_whitespace();
        if let (Some(kind), Some(key)) = (words.next(), words.next()) {
            facts.insert(format!("ssh_host_key_{algorithm}_public"), key.into());
            facts.insert(format!("ssh_host_key_{algorithm}_public_keytype"), kind.into());
        }
    }
    facts.into()
}

#[cfg(test)]
mod tests {
    use super::{json, parse_capabilities};

    #[test]
    fn a_full_set_of_capabilities_is_not_enforced() {
        let full = parse_capabilities("Current: =ep\nBounding set =cap_chown\n");
        assert_eq!(full["system_capabilities_enforced"], "False");
        let limited = parse_capabilities("Current: =ep cap_net_admin,cap_bpf-ep\n");
        assert_eq!(limited["system_capabilities"], json!(["ep cap_net_admin", "cap_bpf-ep"]));
    }
}
