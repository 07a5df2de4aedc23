//! The kernel's table of TCP connections.

use std::net::{IpAddr, SocketAddr};
use std::{fs, io};

use machine::accounts;

const STATES: [&str; 6] =
    ["ESTABLISHED", "SYN_SENT", "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT"];

/// The kernel's number for a connection state.
pub(super) fn state(name: &str) -> Option<usize> {
    STATES.iter().position(|state| *state == name).map(|index| index + 1)
}

/// The connections to one local port that keep it from being drained.
pub(super) struct Peers {
    local: Vec<SocketAddr>,
    excluded: Vec<IpAddr>,
    states: Vec<usize>,
}

impl Peers {
    pub(super) fn new(
        host: &str,
        port: u16,
        excluded_hosts: &[String],
        states: &[String],
    ) -> io::Result<Self> {
        let mut excluded = Vec::new();
        for host in excluded_hosts {
            excluded.extend(accounts::resolve_host(host, 0)?.iter().map(SocketAddr::ip));
        }
        let states = states.iter().filter_map(|name| state(name)).collect();
        Ok(Self { local: accounts::resolve_host(host, port)?, excluded, states })
    }

    pub(super) fn any(&self) -> bool {
        let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(fs::read_to_string);
        tables.iter().flatten().flat_map(|table| table.lines()).any(|row| self.counts(row))
    }

    fn counts(&self, row: &str) -> bool {
        let Some((local, remote, state)) = parse_row(row) else { return false };
        let is_ours = |wanted: &SocketAddr| {
            *wanted == local || wanted.ip().is_unspecified() && wanted.port() == local.port()
        };
        self.states.contains(&state)
            && self.local.iter().any(is_ours)
            && !self.excluded.contains(&remote.ip())
    }
}

fn parse_row(row: &str) -> Option<(SocketAddr, SocketAddr, usize)> {
    let mut fields = row.split_whitespace().skip(1);
    let (local, remote) = (parse_address(fields.next()?)?, parse_address(fields.next()?)?);
    Some((local, remote, usize::from_str_radix(fields.next()?, 16).ok()?))
}

/// An address is printed as 32-bit words in the machine's byte order.
fn parse_address(field: &str) -> Option<SocketAddr> {
    let (address, port) = field.split_once(':')?;
    let words = hex::decode(address).ok()?;
    let words = words.as_chunks::<4>().0.iter();
    let bytes: Vec<u8> = words.flat_map(|word| u32::from_be_bytes(*word).to_ne_bytes()).collect();
    let address = match <[u8; 4]>::try_from(bytes.as_slice()) {
        Ok(bytes) => IpAddr::from(bytes),
        Err(_) => IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?).to_canonical(),
    };
    Some(SocketAddr::new(address, u16::from_str_radix(port, 16).ok()?))
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::Peers;

    #[test]
    fn a_connection_counts_unless_its_peer_is_excluded() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let busy = |host: &str, excluded: &[String]| {
            Peers::new(host, address.port(), excluded, &["ESTABLISHED".into()]).unwrap().any()
        };
        assert!(!busy("127.0.0.1", &[]));
        let _connection = (TcpStream::connect(address).unwrap(), listener.accept().unwrap());
        assert!(busy("127.0.0.1", &[]) && busy("0.0.0.0", &[]));
        assert!(!busy("127.0.0.2", &[]) && !busy("127.0.0.1", &["127.0.0.1".into()]));
    }
}
