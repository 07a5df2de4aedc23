//! The network: a transport that leads to a host in memory, and the host's end of a link.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use connect::{Aside, Asking, Channel, Context, LinkError, Prospect, Start, Transport};
use fastrand::Rng;
use futures_util::FutureExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::sync::mpsc;
use wire::protocol::frame::{Decoder, Encoder};
use wire::protocol::{MARKER, ToAgent, ToController, VERSION};

/// Where logins arrive at a host.
#[derive(Debug, Default)]
pub struct Door {
    pub is_shut: bool,
    pub arrivals: Vec<(Party, DuplexStream, mpsc::Sender<Aside>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Run,
    Rival,
}

#[derive(Debug)]
pub struct Wire(pub Party, pub Arc<Mutex<Door>>);

impl PartialEq for Wire {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.1, &other.1)
    }
}

impl Transport for Wire {
    fn open<'a>(&'a self, _: &'a Context, _: Start<'a>) -> Asking<'a, Channel> {
        Box::pin(async {
            let mut door = self.1.lock().unwrap();
            if door.is_shut {
                return Err(LinkError::Unreachable("No route to host.".into(), Prospect::MayPass));
            }
            let ((near, far), (aside, asides)) = (tokio::io::duplex(1 << 20), mpsc::channel(1));
            door.arrivals.push((self.0, far, aside));
            let (stdout, stdin) = tokio::io::split(near);
            Ok(Channel { stdin: Box::new(stdin), stdout: Box::new(stdout), asides, keyboard: None })
        })
    }
}

/// Dropping it loses what is on its way, in both directions.
pub struct Line {
    pub party: Party,
    pub stalled_until: Duration,
    /// The controller has closed its end, and all that it sent has arrived.
    pub has_ended: bool,
    pipe: DuplexStream,
    _aside: mpsc::Sender<Aside>,
    incoming: Vec<u8>,
    outgoing: Vec<u8>,
    decoder: Decoder,
    encoder: Encoder,
}

impl Line {
    pub fn new((party, pipe, _aside): (Party, DuplexStream, mpsc::Sender<Aside>)) -> Self {
        let (stalled_until, has_ended, incoming, decoder, encoder) = Default::default();
        let outgoing = format!("{MARKER}agent {VERSION}\n").into();
        Self { party, stalled_until, has_ended, pipe, _aside, incoming, outgoing, decoder, encoder }
    }

    /// What has arrived. `None` if nothing is on its way either.
    pub fn carry(&mut self, now: Duration, random: &mut Rng) -> Option<Vec<ToAgent>> {
        let mut read = || self.pipe.read_buf(&mut self.incoming).now_or_never().map(Result::unwrap);
        let is_closed = std::iter::from_fn(&mut read).any(|count| count == 0);
        let is_quiet = !is_closed && self.incoming.is_empty() && self.outgoing.is_empty();
        if is_quiet || now < self.stalled_until {
            return None;
        }
        if random.u8(..4) > 0 {
            self.flush();
            self.decoder.feed(&std::mem::take(&mut self.incoming));
            self.has_ended = is_closed;
        }
        Some(std::iter::from_fn(|| self.decoder.decode().unwrap()).collect())
    }

    pub fn send(&mut self, message: &ToController) {
        self.encoder.encode(message, &mut self.outgoing).unwrap();
    }

    pub fn flush(&mut self) {
        // It fails if the controller has gone.
        let _ = self.pipe.write_all(&std::mem::take(&mut self.outgoing)).now_or_never().unwrap();
    }
}
