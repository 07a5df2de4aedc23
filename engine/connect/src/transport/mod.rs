//! The ways to start a command on a host. Each gives the same thing: a [`Channel`].

mod askpass;
mod builtin;
mod container;
mod context;
mod kept_login;
mod openssh;
mod process;
mod ssh_files;
mod transcript;

use pycompat::codec::to_os;
use pycompat::shlex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::Command;
use tokio::sync::mpsc;

use super::target::{Container, Route, Transport};
use super::{LinkError, Prospect, Result};
use engine_core::lock;
use process::Stop;
use wire::protocol::Port;

pub use askpass::Questions;
pub use context::Context;
pub use transcript::Transcript;

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// How many asides may wait to be read.
pub const ASIDES: usize = 16;
/// How often in each silence limit a quiet host is asked for a sign of life.
const BEATS: u32 = 4;

/// A command that runs on a host.
pub struct Channel {
    pub stdin: Writer,
    pub stdout: Reader,
    /// Dropping this stops the command.
    pub asides: mpsc::Receiver<Aside>,
    /// The input of the command's terminal, where that is apart from `stdin`.
    pub keyboard: Option<Writer>,
}

pub enum Aside {
    Said(Port, Vec<u8>),
    /// It does not come if the transport breaks. What the command left running may say more.
    Exited(i32),
}

/// What a command is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Agent,
    /// An agent after a dropped link, which a shared ssh login may not have noticed yet.
    Successor,
    Raw,
}

impl Purpose {
    fn stop(self, context: &Context) -> Stop {
        if self == Self::Raw { Stop::With(context.urgency.subscribe()) } else { Stop::AtOnce }
    }
}

/// Starts `words`. Through ssh, a single word is shell text for the login's own shell.
pub async fn open(
    context: &Context,
    route: &Route,
    words: &[&str],
    purpose: Purpose,
) -> Result<Channel> {
    let text = match words {
        [text] => text.to_string(),
        words => shlex::join(words),
    };
    let direct = if words.len() == 1 { &[&route.sh, "-c", &text][..] } else { words };
    match &route.transport {
        Transport::Local => local(context, direct, purpose),
        Transport::OpenSsh(ssh) if openssh::is_installed(context, ssh) => {
            openssh::open(context, ssh, &text, purpose).await
        }
        Transport::OpenSsh(ssh) | Transport::Builtin(ssh) => {
            builtin::open(context, ssh, &text, purpose).await
        }
        Transport::Container(it) => container::open(context, it, &route.sh, direct).await,
        Transport::Unsupported(message) => Err(LinkError::Failed(message.clone())),
    }
}

/// Starts the embedded agent on this machine, straight from memory.
pub fn local_agent(context: &Context) -> std::io::Result<Channel> {
    let mut command = Command::new(context.images.local_path()?);
    command.arg0("understudy-agent").arg("serve");
    start_in_local_folder(context, &mut command);
    process::spawn(command, Stop::AtOnce, ())
}

/// Whether a command's streams end with this process, so that it has to wait for them.
pub fn is_in_process(context: &Context, route: &Route) -> bool {
    match &route.transport {
        Transport::OpenSsh(ssh) => !openssh::is_installed(context, ssh),
        other => matches!(other, Transport::Builtin(_)),
    }
}

/// Whether the next login would go through one that ssh has kept open.
pub async fn has_kept_login(context: &Context, route: &Route) -> bool {
    matches!(&route.transport, Transport::OpenSsh(ssh) if openssh::has_master(context, ssh).await)
}

/// Returns if the host stops answering. An SSH client sees that itself, and ends its commands.
pub async fn silence(context: &Context, route: &Route) {
    match &route.transport {
        Transport::Container(it) => container::silence(context, it, &route.sh).await,
        _ => std::future::pending().await,
    }
}

/// Keeps the next login from going through one that ssh has kept open.
pub async fn forget_login(context: &Context, route: &Route) {
    if let Transport::OpenSsh(ssh) = &route.transport {
        openssh::stop_master(context, ssh).await;
    }
}

/// How to report a login that came to nothing.
pub fn unreachable(route: &Route, reason: &str) -> LinkError {
    refused(match &route.transport {
        Transport::OpenSsh(_) | Transport::Builtin(_) => ssh_failure(reason),
        Transport::Container(Container { program, .. }) => {
            format!("Failed to connect to the container via {program}: {reason}")
        }
        Transport::Local | Transport::Unsupported(_) => {
            format!("Failed to start the agent: {reason}")
        }
    })
}

/// A client program tells why it failed only in words, which are read here and nowhere else.
fn refused(why: String) -> LinkError {
    let says = |any: &[&str]| any.iter().any(|words| why.contains(words));
    // A jump host that is down, or cannot reach the host, ends in the words of a crowded one.
    let is_down = says(&["connect to host", "Could not resolve", "open failed", "timed out"]);
    let prospect = match () {
        () if says(&["Permission denied", "Host key verification failed"]) => Prospect::Lasting,
        () if says(&["kex_exchange_identification"]) && !is_down => Prospect::Crowded,
        () => Prospect::MayPass,
    };
    LinkError::Unreachable(why, prospect)
}

fn ssh_failure(reason: &str) -> String {
    format!("Failed to connect to the host via ssh: {reason}")
}

fn local(context: &Context, words: &[&str], purpose: Purpose) -> Result<Channel> {
    let mut command = Command::new(words.first().unwrap_or(&""));
    command.args(words.iter().skip(1).map(|word| to_os(word)));
    start_in_local_folder(context, &mut command);
    if purpose == Purpose::Raw {
        // Then sudo and su ask their questions on streams that are being read.
        process::leave_terminal(&mut command);
    } else {
        command.process_group(0);
    }
    process::start(command, purpose.stop(context), ())
}

fn start_in_local_folder(context: &Context, command: &mut Command) {
    if let Some(folder) = lock(&context.local_folder).as_ref().filter(|folder| folder.is_dir()) {
        command.current_dir(folder).env("PWD", folder);
    }
}
