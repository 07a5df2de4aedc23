//! Asks the kernel for its addresses and routes, as `ip` does. Nothing leaves the host.

use std::io;
use std::net::IpAddr;

use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType};

const HEADER: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub interface: u32,
    pub address: IpAddr,
    pub prefix: u8,
    pub scope: u8,
    pub broadcast: Option<IpAddr>,
    /// The interface's name, or an alias such as `eth0:1`.
    pub label: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct Route {
    pub interface: u32,
    pub source: Option<IpAddr>,
    pub gateway: Option<IpAddr>,
}

pub fn addresses() -> Vec<Address> {
    let replies = request(libc::RTM_GETADDR, libc::NLM_F_DUMP, &[0; 8]).unwrap_or_default();
    replies.iter().filter_map(|reply| parse_address(reply)).collect()
}

/// The route that a packet to `destination` would take.
pub fn route_to(destination: IpAddr) -> Option<Route> {
    let (family, octets) = match destination {
        IpAddr::V4(address) => (libc::AF_INET, address.octets().to_vec()),
        IpAddr::V6(address) => (libc::AF_INET6, address.octets().to_vec()),
    };
    let mut body = vec![family as u8, octets.len() as u8 * 8];
    body.resize(12, 0);
    body.extend((octets.len() as u16 + 4).to_ne_bytes());
    body.extend(libc::RTA_DST.to_ne_bytes());
    body.extend(octets);
    parse_route(request(libc::RTM_GETROUTE, libc::NLM_F_ACK, &body).ok()?.first()?)
}

fn parse_address(message: &[u8]) -> Option<Address> {
    let (&[_, prefix, _, scope], rest) = message.split_first_chunk()?;
    let (interface, attributes) = rest.split_first_chunk()?;
    let find = |kind| attribute(attributes, kind);
    let label = |bytes| pycompat::codec::from_bytes(bytes).trim_end_matches('\0').to_owned();
    Some(Address {
        interface: u32::from_ne_bytes(*interface),
        address: ip(find(libc::IFA_LOCAL).or(find(libc::IFA_ADDRESS))?)?,
        prefix,
        scope,
        broadcast: find(libc::IFA_BROADCAST).and_then(ip),
        label: find(libc::IFA_LABEL).map(label),
    })
}

fn parse_route(message: &[u8]) -> Option<Route> {
    let find = |kind| attribute(message.get(12..)?, kind);
    Some(Route {
        interface: u32::from_ne_bytes(find(libc::RTA_OIF)?.try_into().ok()?),
        source: find(libc::RTA_PREFSRC).and_then(ip),
        gateway: find(libc::RTA_GATEWAY).and_then(ip),
    })
}

fn ip(bytes: &[u8]) -> Option<IpAddr> {
    let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
    v4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()
}

fn attribute(mut attributes: &[u8], wanted: u16) -> Option<&[u8]> {
    loop {
        let &[a, b, c, d] = attributes.first_chunk()?;
        let length = usize::from(u16::from_ne_bytes([a, b]));
        let value = attributes.get(4..length)?;
        if u16::from_ne_bytes([c, d]) == wanted {
            return Some(value);
        }
        attributes = attributes.get(length.next_multiple_of(4)..)?;
    }
}

/// The bodies of the replies, which end with "done", an acknowledgement or an error.
fn request(kind: u16, flags: i32, body: &[u8]) -> io::Result<Vec<Vec<u8>>> {
    let socket = rustix::net::socket_with(
        AddressFamily::NETLINK,
        SocketType::RAW,
        SocketFlags::CLOEXEC,
        None,
    )?;
    let mut message = ((HEADER + body.len()) as u32).to_ne_bytes().to_vec();
    message.extend(kind.to_ne_bytes());
    message.extend(((libc::NLM_F_REQUEST | flags) as u16).to_ne_bytes());
    message.resize(HEADER, 0);
    message.extend(body);
    rustix::net::send(&socket, &message, SendFlags::empty())?;

    let (mut replies, mut buffer) = (Vec::new(), vec![0; 32 * 1024]);
    loop {
        let (received, _) = rustix::io::retry_on_intr(|| {
            rustix::net::recv(&socket, &mut buffer[..], RecvFlags::empty())
        })?;
        let mut rest = buffer.get(..received).unwrap_or_default();
        while let Some(&[a, b, c, d, e, f]) = rest.first_chunk() {
            let length = u32::from_ne_bytes([a, b, c, d]) as usize;
            if matches!(u16::from_ne_bytes([e, f]).into(), libc::NLMSG_DONE | libc::NLMSG_ERROR) {
                return Ok(replies);
            }
            replies.push(rest.get(HEADER..length).ok_or(io::ErrorKind::InvalidData)?.to_vec());
            rest = rest.get(length.next_multiple_of(4)..).unwrap_or_default();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::{addresses, parse_address, parse_route, route_to};

    #[test]
    fn loopback_has_an_address_and_a_route() {
        let localhost = IpAddr::from([127, 0, 0, 1]);
        let found = addresses().into_iter().find(|it| it.address == localhost).unwrap();
        assert_eq!((found.prefix, found.label.as_deref()), (8, Some("lo")));
        assert_eq!(route_to(localhost).unwrap().interface, found.interface);
    }

    #[test]
    fn damaged_messages_are_never_read_past_their_end() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let message: Vec<u8> = (0..random.usize(..16)).map(|_| random.u8(..9)).collect();
            assert_eq!((parse_address(&message), parse_route(&message)), (None, None));
        }
    }
}
