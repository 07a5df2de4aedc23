//! The SSH client that is built in.

mod arguments;
mod known_hosts;
mod login;

use std::sync::Arc;

use async_ssh2_tokio::Client;
use russh::client::Msg;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::sync::mpsc;
use tokio::time::timeout;
use wire::protocol::{CHUNK, Port};

use super::{
    ASIDES, Aside, Channel, Context, Purpose, Resolved, Ssh, Start, Transport, refused, ssh,
    ssh_failure,
};
use crate::options::{Given, Options};
use crate::{Asking, LinkError, Result};
use arguments::Plan;

#[derive(Debug, PartialEq)]
struct Builtin(Ssh);

pub fn transport(host: &str, options: Options, given: Given) -> Resolved {
    Ok(Arc::new(Builtin(Ssh::resolve(ssh::Client::Builtin, host, options, given)?)))
}

impl Transport for Builtin {
    fn open<'a>(&'a self, context: &'a Context, start: Start<'a>) -> Asking<'a, Channel> {
        Box::pin(open(context, &self.0, start.text, start.purpose))
    }

    fn ssh(&self) -> Option<&Ssh> {
        Some(&self.0)
    }

    fn is_in_process(&self, _: &Context) -> bool {
        true
    }
}

pub async fn open(context: &Context, ssh: &Ssh, text: &str, purpose: Purpose) -> Result<Channel> {
    let plan = Plan::new(ssh, &context.settings).map_err(LinkError::Failed)?;
    let unreachable = |why: String| refused(ssh_failure(&why));
    let mut clients: Vec<Client> = Vec::new();
    for hop in plan.jumps.iter().chain([&plan.destination]) {
        let login = login::Login { context, ssh, plan: &plan, hop, via: clients.last() };
        clients.push(login.connect().await.map_err(unreachable)?);
    }
    let with_terminal = purpose == Purpose::Raw && ssh.use_tty;
    let started = timeout(context.silence_limit, start(&clients, text, with_terminal)).await;
    let started = started.unwrap_or_else(|_| Err("the host opened no session".into()));
    Ok(relay(clients, started.map_err(unreachable)?))
}

async fn start(
    clients: &[Client],
    text: &str,
    with_terminal: bool,
) -> std::result::Result<russh::Channel<Msg>, String> {
    let client = clients.last().ok_or("there is no host")?;
    let session = client.get_channel().await.map_err(|error| error.to_string())?;
    if with_terminal {
        session
            .request_pty(false, "dumb", 0, 0, 0, 0, &[])
            .await
            .map_err(|error| error.to_string())?;
    }
    session.exec(true, pycompat::codec::to_bytes(text)).await.map_err(|error| error.to_string())?;
    Ok(session)
}

fn relay(clients: Vec<Client>, session: russh::Channel<Msg>) -> Channel {
    let (incoming, outgoing) = session.split();
    let (stdin, input) = tokio::io::duplex(2 * CHUNK);
    let (stdout, output) = tokio::io::duplex(2 * CHUNK);
    let (sender, asides) = mpsc::channel(ASIDES);
    tokio::spawn(async move {
        tokio::select! {
            () = receive(incoming, output, &sender) => {}
            () = async { send(input, &outgoing).await; sender.closed().await } => {}
            () = sender.closed() => {}
        }
        drop(sender);
        for client in clients.iter().rev() {
            let _ = timeout(std::time::Duration::from_secs(1), client.disconnect()).await;
        }
    });
    Channel { stdin: Box::new(stdin), stdout: Box::new(stdout), asides, keyboard: None }
}

async fn send(mut input: DuplexStream, outgoing: &ChannelWriteHalf<Msg>) {
    loop {
        let mut bytes = Vec::with_capacity(CHUNK / 4);
        let has_more = matches!(input.read_buf(&mut bytes).await, Ok(1..));
        if !has_more || outgoing.data_bytes(bytes).await.is_err() {
            break;
        }
    }
    let _ = outgoing.eof().await;
}

async fn receive(
    mut incoming: ChannelReadHalf,
    mut output: DuplexStream,
    asides: &mpsc::Sender<Aside>,
) {
    let mut status = None;
    while let Some(message) = incoming.wait().await {
        match message {
            ChannelMsg::Data { data } => drop(output.write_all(&data).await),
            ChannelMsg::ExtendedData { data, .. } => {
                drop(asides.send(Aside::Said(Port::Error, data.to_vec())).await)
            }
            ChannelMsg::Eof => drop(output.shutdown().await),
            ChannelMsg::ExitStatus { exit_status } => status = i32::try_from(exit_status).ok(),
            ChannelMsg::Failure => {
                let _ = asides
                    .send(Aside::Said(Port::Error, "the host refused to run a command".into()))
                    .await;
                break;
            }
            _ => {}
        }
    }
    if let Some(status) = status {
        let _ = asides.send(Aside::Exited(status)).await;
    }
}
