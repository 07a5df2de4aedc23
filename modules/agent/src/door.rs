//! A way round the become program, which may log all that passes through it (sudo's `log_input`).
//!
//! The become user's agent listens on an abstract socket, and adds its name and a ticket to its
//! greeting. The login's agent, which relays that greeting, connects and shows the ticket. The
//! socket is closed after that one connection.

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};

use super::startup::Streams;
use crate::random_name;

/// For how long a caller may take to show its ticket.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Door {
    listener: UnixListener,
    name: String,
    ticket: String,
}

impl Door {
    pub fn open() -> io::Result<Self> {
        let (name, ticket) = (format!("understudy-{}", random_name()?), random_name()?);
        let listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name)?)?;
        Ok(Self { listener, name, ticket })
    }

    pub fn invitation(&self) -> String {
        format!("{} {}", self.name, self.ticket)
    }

    /// The streams that the frames will take. They are the `standard` ones if the login's agent
    /// cannot reach the socket, as from another network namespace.
    pub fn admit(self, standard: Streams) -> io::Result<Streams> {
        loop {
            let mut ways = [
                PollFd::new(&self.listener, PollFlags::IN),
                PollFd::new(&standard.input, PollFlags::IN),
            ];
            rustix::io::retry_on_intr(|| poll(&mut ways, None))?;
            if ways[0].revents().is_empty() {
                return Ok(standard);
            }
            let (mut caller, _) = self.listener.accept()?;
            caller.set_read_timeout(Some(PATIENCE))?;
            let mut shown = vec![0; self.ticket.len()];
            if caller.read_exact(&mut shown).is_ok() && shown == self.ticket.as_bytes() {
                return Ok(Streams { input: caller.try_clone()?.into(), output: caller.into() });
            }
        }
    }
}

/// Takes up an invitation.
pub fn enter(invitation: &str) -> io::Result<OwnedFd> {
    let (name, ticket) = invitation.split_once(' ').ok_or(io::ErrorKind::InvalidInput)?;
    let mut socket = UnixStream::connect_addr(&SocketAddr::from_abstract_name(name)?)?;
    socket.write_all(ticket.as_bytes())?;
    Ok(socket.into())
}
