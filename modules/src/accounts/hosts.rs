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

#[cfg(test)]
mod tests {
    use super::{addresses, resolve_host};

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
