//! The ways to start a command on a host. Each gives the same thing: a [`Channel`].

mod askpass;
mod builtin;
mod container;
mod context;
mod kept_login;
mod key_pipe;
mod local;
mod openssh;
mod private_folder;
mod process;
mod route;
mod ssh;
mod ssh_files;
mod transcript;

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use dsl::settings;
use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use wire::protocol::Port;

use super::options::{Given, Options, short_name};
use super::{Asking, LinkError, Prospect};
use process::Stop;

pub use askpass::{Questions, act_as_askpass};
pub use context::Context;
pub use local::{Local, local_agent};
pub use route::Route;
pub use ssh::Ssh;
pub use transcript::Transcript;

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// How many asides may wait to be read.
pub const ASIDES: usize = 16;
/// How often in each silence limit a quiet host is asked for a sign of life.
const BEATS: u32 = 4;

/// Each transport by the names of its connections.
const TRANSPORTS: &[(&[&str], Resolve)] = &[
    (&["ssh", "smart"], openssh::transport),
    (&["builtin", "paramiko", "paramiko_ssh", "libssh"], builtin::transport),
    (&["local"], local::transport),
    (&["docker"], container::docker),
    (&["podman"], container::podman),
];

/// Reads a transport's options for the host of this name.
type Resolve = fn(&str, Options, Given) -> Resolved;
type Resolved = crate::options::Result<Arc<dyn Transport>>;

/// A way to one host, with all its options.
pub trait Transport: Comparable + Debug + Send + Sync {
    fn open<'a>(&'a self, context: &'a Context, start: Start<'a>) -> Asking<'a, Channel>;

    /// Its options, if it is an SSH client.
    fn ssh(&self) -> Option<&Ssh> {
        None
    }

    /// `None` if the host's name is all that there is.
    fn address(&self) -> Option<&str> {
        Some(&self.ssh()?.host)
    }

    fn port(&self) -> Option<u16> {
        self.ssh()?.port
    }

    fn user(&self) -> Option<&str> {
        self.ssh()?.user.as_deref()
    }

    /// How to word a login that came to nothing.
    fn failure(&self, reason: &str) -> String {
        match self.ssh() {
            Some(_) => ssh_failure(reason),
            None => format!("Failed to start the agent: {reason}"),
        }
    }

    /// Whether a command's streams end with this process, so that it has to wait for them.
    fn is_in_process(&self, _: &Context) -> bool {
        false
    }

    /// Whether the next login would go through one that has been kept open.
    fn has_kept_login<'a>(&'a self, _: &'a Context) -> BoxFuture<'a, bool> {
        Box::pin(async { false })
    }

    /// Keeps the next login from going through one that has been kept open.
    fn forget_login<'a>(&'a self, _: &'a Context) -> BoxFuture<'a, ()> {
        Box::pin(async {})
    }

    /// Returns if the host stops answering. An SSH client sees that itself, and ends its commands.
    fn silence<'a>(&'a self, _: &'a Context, _sh: &'a str) -> BoxFuture<'a, ()> {
        Box::pin(std::future::pending())
    }
}

/// `PartialEq`, in a form that a trait object can have.
pub trait Comparable: Any {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + PartialEq> Comparable for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// A connection plugin of Ansible's. It starts nothing here, since its target is hosted.
#[derive(Debug, PartialEq)]
pub struct Foreign {
    address: String,
    port: Option<u16>,
    user: Option<String>,
}

impl Foreign {
    pub fn transport(name: &str, options: Options, given: Given) -> Resolved {
        let port = given.keywords.port.or(given.flags.keywords.port);
        // The plugin reads the password itself. Here it only becomes a secret to be masked.
        _ = options.secret(&settings::ssh::PASSWORD, None);
        Ok(Arc::new(Self {
            address: options.text(&settings::host::ADDRESS, None)?.unwrap_or_else(|| name.into()),
            port: options.number(&settings::ssh::PORT, port)?,
            user: options.text(&settings::ssh::REMOTE_USER, given.text(|it| &it.remote_user))?,
        }))
    }
}

impl Transport for Foreign {
    fn open<'a>(&'a self, _: &'a Context, _: Start<'a>) -> Asking<'a, Channel> {
        Box::pin(async { Err(LinkError::NoAgent("Only Ansible's plugins reach the host.".into())) })
    }

    fn address(&self) -> Option<&str> {
        Some(&self.address)
    }

    fn port(&self) -> Option<u16> {
        self.port
    }

    fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }
}

pub fn find(connection: &str) -> Option<Resolve> {
    let found = TRANSPORTS.iter().find(|(names, _)| names.contains(&short_name(connection)));
    found.map(|(_, resolve)| *resolve)
}

/// A command to start.
pub struct Start<'a> {
    /// Shell text.
    pub text: &'a str,
    /// The same as a program's arguments, for where there is no login shell.
    pub words: &'a [&'a str],
    /// A POSIX shell on the host.
    pub sh: &'a str,
    pub purpose: Purpose,
}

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
