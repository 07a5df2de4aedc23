//! Host names to addresses.

use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};

use super::database;

/// The addresses of a host name, or of an address written out, in the order to try them.
pub fn resolve_host(host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    let host = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(host);
    if let Ok(address) = host.parse::<IpAddr>() {
        return Ok(vec![SocketAddr::new(address, port)]);
    }
    if database::has_other_sources("hosts", &["files", "dns"])
        && let Some(answer) = database::getent("ahosts", host)
        && let found @ [_, ..] = addresses(&answer, port).as_slice()
    {
        return Ok(found.to_vec());
    }
    // In the agent this reaches only /etc/hosts and DNS: see `pin_name_service`.
    Ok((host, port).to_socket_addrs()?.collect())
}

fn addresses(ahosts: &str, port: u16) -> Vec<SocketAddr> {
    let mut found: Vec<_> = ahosts
        .lines()
        .filter_map(|line| line.split_whitespace().next()?.parse().ok())
        .map(|address| SocketAddr::new(address, port))
        .collect();
    found.dedup();
    found
}

/// The first dotted name of the address that `host` resolves to, as Python's `getfqdn` finds it.
pub fn qualified_name(host: &str) -> String {
    let file = database::local("hosts");
    let listed = hosts_lines(&file).find(|(_, names)| names.contains(&host));
    let address = (listed.map(|(address, _)| address))
        .or_else(|| Some(resolve_host(host, 0).ok()?.first()?.ip()));
    let name = address.and_then(|address| {
        best_name(&file, address)
            .or_else(|| best_name(&database::getent("hosts", &address.to_string())?, address))
    });
    name.unwrap_or_else(|| host.into())
}

fn hosts_lines(text: &str) -> impl Iterator<Item = (IpAddr, Vec<&str>)> {
    text.lines().filter_map(|line| {
        let mut words = line.split('#').next()?.split_whitespace();
        Some((words.next()?.parse().ok()?, words.collect()))
    })
}

fn best_name(hosts: &str, address: IpAddr) -> Option<String> {
    let (_, names) = hosts_lines(hosts).find(|(listed, _)| *listed == address)?;
    names.iter().find(|name| name.contains('.')).or(names.first()).map(|name| (*name).into())
}

#[cfg(test)]
mod tests {
    use super::{addresses, best_name, resolve_host};

    #[test]
    fn a_dotted_name_is_preferred() {
        let hosts = "127.0.0.1 localhost # a.b\n127.0.1.1 web web.example.org\n";
        assert_eq!(best_name(hosts, [127, 0, 1, 1].into()).unwrap(), "web.example.org");
        assert_eq!(best_name(hosts, [127, 0, 0, 1].into()).unwrap(), "localhost");
    }

    #[test]
    fn each_address_is_listed_once() {
        let answer = "::1  STREAM localhost\n::1  DGRAM\n127.0.0.1  STREAM\n127.0.0.1  RAW\n";
        let found: Vec<_> = addresses(answer, 22).iter().map(ToString::to_string).collect();
        assert_eq!(found, ["[::1]:22", "127.0.0.1:22"]);
    }

    #[test]
    fn names_and_literals_resolve() {
        assert_eq!(resolve_host("[::1]", 80).unwrap()[0].to_string(), "[::1]:80");
        assert!(resolve_host("localhost", 80).unwrap()[0].ip().is_loopback());
    }
}
