//! Interfaces, their addresses, the default routes and the resolver.

mod interface;
mod netlink;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use serde_json::{Value as Json, json};
use wire::module::Object;

use self::interface::{Interface, describe, network_of};
use self::netlink::Address;
use crate::support::probe;

/// The default route is the one that the kernel would choose for these, as in Ansible.
const FAR_AWAY: [(&str, IpAddr); 2] = [
    ("default_ipv4", IpAddr::V4(Ipv4Addr::new(8, 8, 8, 8))),
    ("default_ipv6", IpAddr::V6(Ipv6Addr::new(0x2404, 0x6800, 0x400a, 0x800, 0, 0, 0, 0x1012))),
];

pub fn collect() -> Json {
    let addresses = netlink::addresses();
    let interfaces = Interface::all(&addresses);
    let facts: Object = interfaces.iter().flat_map(Interface::facts).collect();
    let names: Json = facts.keys().cloned().collect();
    let mut facts: Object =
        facts.into_iter().map(|(name, it)| (name.replace(':', "_"), it)).collect();
    facts.insert("interfaces".into(), names);
    for (name, destination) in FAR_AWAY {
        facts.insert(name.into(), default_route(destination, &interfaces).unwrap_or(json!({})));
    }
    facts.extend(probe::entries(address_lists(&addresses)));
    facts.into()
}

fn default_route(destination: IpAddr, interfaces: &[Interface]) -> Option<Json> {
    let route = netlink::route_to(destination)?;
    let interface = interfaces.iter().find(|it| it.index == route.interface)?;
    let mut all = interfaces.iter().flat_map(|interface| &interface.addresses);
    let source = all.find(|it| Some(it.address) == route.source);
    let mut facts = source.map_or(json!({}), describe);
    facts["interface"] = interface.name.as_str().into();
    if let Some(gateway) = route.gateway {
        facts["gateway"] = gateway.to_string().into();
    }
    if let Some(source) = source {
        for name in ["macaddress", "mtu", "type"] {
            facts[name] = interface.link.get(name).cloned().unwrap_or("".into());
        }
        if let Some(label) = &source.label {
            facts["alias"] = label.as_str().into();
        }
    }
    Some(facts)
}

fn address_lists(addresses: &[Address]) -> Json {
    let (v4, v6): (Vec<_>, Vec<_>) = addresses.iter().partition(|it| it.address.is_ipv4());
    let outer = |all: &[&Address]| -> Json {
        all.iter().filter(|it| !it.address.is_loopback()).map(|it| it.address.to_string()).collect()
    };
    let reachable = |all: &[&Address]| {
        let mut names = Vec::new();
        for Address { address, prefix, .. } in all {
            if let IpAddr::V4(address) = address
                && address.is_loopback()
                && *prefix < 32
            {
                names.push(format!("{}/{prefix}", network_of(*address, *prefix).0));
            }
            names.push(address.to_string());
        }
        names
    };
    json!({
        "all_ipv4_addresses": outer(&v4),
        "all_ipv6_addresses": outer(&v6),
        "locally_reachable_ips": { "ipv4": reachable(&v4), "ipv6": reachable(&v6) },
    })
}

pub fn dns() -> Json {
    json!({ "dns": parse_resolver(&probe::read_or_empty("/etc/resolv.conf")) })
}

fn parse_resolver(text: &str) -> Json {
    let mut facts = json!({});
    for line in text.lines() {
        let mut words = line.split_whitespace();
        match words.next() {
            Some("nameserver") => {
                let earlier = facts["nameservers"].as_array().cloned().unwrap_or_default();
                facts["nameservers"] = earlier.into_iter().chain(words.map(Json::from)).collect();
            }
            Some("domain") => facts["domain"] = words.next().into(),
            Some(name @ ("search" | "sortlist")) => facts[name] = words.collect(),
            Some("options") => {
                let option = |word: &str| match word.split_once(':') {
                    Some((name, value)) => (name.to_owned(), json!(value)),
                    None => (word.to_owned(), json!(true)),
                };
                facts["options"] = words.map(option).collect();
            }
            _ => {}
        }
    }
    facts
}

#[cfg(test)]
mod tests {
    use super::{json, parse_resolver};

    #[test]
    fn name_servers_add_up() {
        let text = "# nameserver 0\nnameserver 10.0.0.1\nnameserver ::1\nsearch a b\noptions ndots:2 rotate\n";
        assert_eq!(
            parse_resolver(text),
            json!({
                "nameservers": ["10.0.0.1", "::1"],
                "search": ["a", "b"],
                "options": { "ndots": "2", "rotate": true },
            })
        );
    }
}
