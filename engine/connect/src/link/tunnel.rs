//! A command that the login's agent runs and relays. It carries a become user's link.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use serde_bytes::ByteBuf;
use tokio::io::{AsyncWrite, AsyncWriteExt, DuplexStream};
use tokio::sync::mpsc;
use tokio_util::sync::PollSemaphore;
use wire::protocol::encoding::{decode, encode};
use wire::protocol::{CHUNK, Event, Outcome, Port, Recovery, Request, ToAgent, Work};
use wire::stage;

use super::{Link, Ticket};
use crate::transport::{ASIDES, Aside, Channel, Writer};
use crate::{LinkError, Result};

/// The ways to the agent that relays a command, beside the command's own streams.
pub struct Relay {
    /// For frames. They reach the agent that the command becomes, and not the command.
    pub frames: Writer,
    /// See [`Port::Agent`].
    pub agent: Writer,
}

pub fn open(link: Arc<Link>, id: u64, words: Vec<String>) -> Result<(Channel, Relay)> {
    start(link, id, &Work::Tunnel(words))
}

/// A command on the stage that this link's agent holds. It reads frames, if any, from its input.
pub fn onto_stage(
    link: Arc<Link>,
    id: u64,
    user: Option<String>,
    words: Vec<String>,
) -> Result<Channel> {
    let (channel, _) =
        start(link.clone(), id, &Work::Stage(stage::Request::Enter { user, words }))?;
    Ok(Channel { stdin: Box::new(Input::new(link, id, Port::Standard, Ending::Closes)), ..channel })
}

fn start(link: Arc<Link>, id: u64, work: &Work) -> Result<(Channel, Relay)> {
    let work = encode(work).map_err(LinkError::Failed)?;
    let ticket = link.request(Request {
        id,
        after: None,
        recovery: Recovery::Abandon,
        wants_output: true,
        work,
    });
    let writer =
        |port| -> Writer { Box::new(Input::new(link.clone(), id, port, Ending::StaysOpen)) };
    let (stdout, relayed) = tokio::io::duplex(2 * CHUNK);
    let (sender, asides) = mpsc::channel(ASIDES);
    tokio::spawn(async move {
        tokio::select! {
            () = relay(ticket, relayed, &sender) => {}
            () = sender.closed() => {}
        }
    });
    let (stdin, keyboard) = (writer(Port::Standard), Some(writer(Port::Terminal)));
    let relay = Relay { frames: writer(Port::Link), agent: writer(Port::Agent) };
    Ok((Channel { stdin, stdout: Box::new(stdout), asides, keyboard }, relay))
}

async fn relay(mut ticket: Ticket, mut stdout: DuplexStream, asides: &mpsc::Sender<Aside>) {
    let last = loop {
        match ticket.next().await {
            Some(Event::Output(Port::Standard, bytes)) => drop(stdout.write_all(&bytes).await),
            Some(Event::Output(port, bytes)) => {
                drop(asides.send(Aside::Said(port, bytes.into_vec())).await)
            }
            Some(Event::Done(Outcome::Answered { answer, .. })) => {
                break Aside::Exited(decode(&answer).unwrap_or(-1));
            }
            Some(Event::Done(Outcome::Failed(why))) => {
                let _ = asides.send(Aside::Said(Port::Error, why.into())).await;
                break Aside::Exited(-1);
            }
            _ => break Aside::Said(Port::Error, ticket.link().cause().into()),
        }
    };
    drop(stdout);
    let _ = asides.send(last).await;
}

/// Queues bytes on the outer link before it returns, so they keep their order with its messages.
struct Input {
    link: Arc<Link>,
    id: u64,
    port: Port,
    room: PollSemaphore,
    ending: Ending,
}

/// What becomes of the command's input when its writer is dropped.
#[derive(PartialEq, Eq)]
enum Ending {
    StaysOpen,
    Closes,
}

impl Input {
    fn new(link: Arc<Link>, id: u64, port: Port, ending: Ending) -> Self {
        Self { room: PollSemaphore::new(link.room()), link, id, port, ending }
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        if self.ending == Ending::Closes {
            self.link.send(ToAgent::Input { id: self.id, port: self.port, bytes: ByteBuf::new() });
        }
    }
}

impl AsyncWrite for Input {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let room = ready!(self.room.poll_acquire(context)).ok_or(io::ErrorKind::BrokenPipe)?;
        let bytes = ByteBuf::from(&bytes[..bytes.len().min(2 * CHUNK)]);
        let count = bytes.len();
        self.link.send_in(room, ToAgent::Input { id: self.id, port: self.port, bytes });
        Poll::Ready(Ok(count))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
