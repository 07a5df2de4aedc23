//! One interface: its link from `/sys/class/net`, and its addresses.

use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;

use serde_json::{Value as Json, json};
use wire::module::Object;

use super::netlink::Address;
use crate::support::probe;

pub struct Interface {
    pub name: String,
    pub index: u32,
    pub link: Object,
    pub addresses: Vec<Address>,
}

impl Interface {
    pub fn all(addresses: &[Address]) -> Vec<Self> {
        let interface = |name: String| {
            let folder = Path::new("/sys/class/net").join(pycompat::codec::to_os(&name));
            let index = probe::read(folder.join("ifindex"))?.parse().ok()?;
            let addresses = addresses.iter().filter(|it| it.interface == index).cloned().collect();
            Some(Self { link: link(&name, &folder), name, index, addresses })
        };
        probe::list("/sys/class/net").into_iter().filter_map(interface).collect()
    }

    /// The interface under its name, then each alias such as `eth0:1` under its own.
    pub fn facts(&self) -> Object {
        let mut all = Object::from_iter([(self.name.clone(), self.link.clone().into())]);
        for address in &self.addresses {
            let owner =
                all.entry(address.label.as_ref().unwrap_or(&self.name)).or_insert(json!({}));
            let list = match address.address {
                IpAddr::V4(_) if owner.get("ipv4").is_none() => {
                    owner["ipv4"] = describe(address);
                    continue;
                }
                IpAddr::V4(_) => &mut owner["ipv4_secondaries"],
                IpAddr::V6(_) => &mut owner["ipv6"],
            };
            match list {
                Json::Array(listed) => listed.push(describe(address)),
                _ => *list = json!([describe(address)]),
            }
        }
        all
    }
}

fn link(name: &str, folder: &Path) -> Object {
    let read = |file: &str| probe::read(folder.join(file));
    let words = |file| read(file).unwrap_or_default().split_whitespace().collect::<Json>();
    let flags = read("flags").and_then(|it| i32::from_str_radix(it.strip_prefix("0x")?, 16).ok());
    let kind = match probe::number(folder.join("type")) {
        _ if probe::exists(folder.join("bridge")) => "bridge",
        _ if probe::exists(folder.join("bonding")) => "bonding",
        Some(1) => "ether",
        Some(32) => "infiniband",
        Some(512) => "ppp",
        Some(772) => "loopback",
        Some(65534) => "tunnel",
        _ => "unknown",
    };
    let mut facts = json!({
        "device": name,
        "macaddress": read("address").filter(|it| !it.is_empty() && it != "00:00:00:00:00:00"),
        "mtu": probe::number(folder.join("mtu")),
        "active": read("operstate").map(|state| state != "down"),
        "module": probe::link_name(folder.join("device/driver/module")),
        "type": kind,
        "pciid": probe::link_name(folder.join("device")),
        "speed": probe::number(folder.join("speed")),
        "promisc": flags.map(|flags| flags & libc::IFF_PROMISC != 0),
        "perm_macaddress": read("bonding_slave/perm_hwaddr"),
    });
    if kind == "bridge" {
        facts["interfaces"] = probe::list(folder.join("brif")).into();
        facts["id"] = read("bridge/bridge_id").into();
        facts["stp"] = (read("bridge/stp_state").as_deref() == Some("1")).into();
    } else if kind == "bonding" {
        facts["slaves"] = words("bonding/slaves");
        facts["mode"] = words("bonding/mode")[0].clone();
        facts["miimon"] = words("bonding/miimon")[0].clone();
        facts["lacp_rate"] = words("bonding/lacp_rate")[0].clone();
        facts["primary"] = words("bonding/primary")[0].clone();
    }
    probe::entries(facts).into_iter().filter(|(_, value)| !value.is_null()).collect()
}

/// The network of an address, and its mask.
pub fn network_of(address: Ipv4Addr, prefix: u8) -> (Ipv4Addr, Ipv4Addr) {
    let mask = Ipv4Addr::from(!u32::MAX.checked_shr(prefix.into()).unwrap_or(0));
    (address & mask, mask)
}

pub fn describe(&Address { address, prefix, scope, broadcast, .. }: &Address) -> Json {
    let IpAddr::V4(v4) = address else {
        let scope = match scope {
            libc::RT_SCOPE_HOST => "host",
            libc::RT_SCOPE_LINK => "link",
            libc::RT_SCOPE_SITE => "site",
            _ => "global",
        };
        return json!({ "address": address, "prefix": prefix.to_string(), "scope": scope });
    };
    let (network, mask) = network_of(v4, prefix);
    json!({
        "address": address,
        "broadcast": broadcast.map(|it| it.to_string()).unwrap_or_default(),
        "netmask": mask,
        "network": network,
        "prefix": prefix.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::{Address, Interface, Object};

    #[test]
    fn further_addresses_are_secondaries_or_aliases() {
        let address = |text: &str, prefix, label: &str| Address {
            interface: 2,
            address: text.parse().unwrap(),
            prefix,
            scope: 0,
            broadcast: None,
            label: Some(label.into()),
        };
        let addresses = vec![
            address("10.1.2.3", 20, "eth0"),
            address("10.1.2.4", 32, "eth0"),
            address("10.9.0.1", 0, "eth0:1"),
        ];
        let facts =
            Interface { name: "eth0".into(), index: 2, link: Object::new(), addresses }.facts();
        assert_eq!(facts["eth0"]["ipv4"]["network"], "10.1.0.0");
        assert_eq!(facts["eth0"]["ipv4_secondaries"][0]["netmask"], "255.255.255.255");
        assert_eq!(facts["eth0:1"]["ipv4"]["netmask"], "0.0.0.0");
    }
}
