//! The one opening in the fence: a socket on which the agent that holds the stage answers a fixed
//! set of questions about the real host. Each has a connection of its own.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wire::invocation::Invocation;
use wire::protocol::encoding::{decode, encode};
use wire::stage::Login;

/// Room for the few files that go with one message.
const FILES: usize = rustix::cmsg_space!(ScmRights(8));

#[derive(Serialize, Deserialize)]
pub enum Question {
    /// Runs a native module in check mode, and gives its reply.
    Check(Box<Invocation>),
    /// Gives the facts of one collector.
    Facts(String),
    /// Gives what a file below `/proc/sys` holds.
    Setting(String),
    /// Gives what `systemctl show` prints for one unit, or with `None` for the manager.
    Unit(Option<String>),
    /// Gives what `systemctl list-units` prints.
    Units,
    /// Gives whether the service of an init script is running.
    Script { name: String, pattern: Option<String> },
    /// Gives the full name that DNS has for a host name.
    FullName(String),
    /// Sets the host name of the stage.
    Rename(String),
    /// Gives a TCP connection.
    Connect { host: String, port: u16, timeout: Duration },
    /// Runs a program on the stage with the real network, on the three streams that are sent along.
    /// Gives its exit code.
    Download { words: Vec<String>, login: Login },
}

/// An error keeps its number, by which a module words it.
pub type Answer<T> = Result<T, (Option<i32>, String)>;

pub fn path() -> PathBuf {
    Path::new(super::WINGS).join("window")
}

pub fn ask<T: DeserializeOwned>(question: &Question) -> io::Result<T> {
    exchange(question, &[]).map(|(answer, _)| answer)
}

pub fn ask_for_file(question: &Question) -> io::Result<OwnedFd> {
    let ((), mut files) = exchange(question, &[])?;
    files.pop().ok_or_else(|| io::ErrorKind::InvalidData.into())
}

pub fn exchange<T: DeserializeOwned>(
    question: &Question,
    files: &[BorrowedFd],
) -> io::Result<(T, Vec<OwnedFd>)> {
    let stream = UnixStream::connect(path())?;
    send(&stream, question, files)?;
    match receive::<Answer<T>>(&stream)? {
        (Ok(answer), files) => Ok((answer, files)),
        (Err((Some(number), _)), _) => Err(io::Error::from_raw_os_error(number)),
        (Err((None, why)), _) => Err(io::Error::other(why)),
    }
}

/// The files travel with the message's length, which goes first.
pub fn send(
    mut stream: &UnixStream,
    message: &impl Serialize,
    files: &[BorrowedFd],
) -> io::Result<()> {
    let body = encode(message).map_err(io::Error::other)?;
    let mut space = [MaybeUninit::uninit(); FILES];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !files.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(files));
    }
    let length = (body.len() as u64).to_ne_bytes();
    rustix::net::sendmsg(stream, &[IoSlice::new(&length)], &mut control, SendFlags::NOSIGNAL)?;
    stream.write_all(&body)
}

pub fn receive<T: DeserializeOwned>(stream: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let (mut length, mut space) = ([0; 8], [MaybeUninit::uninit(); FILES]);
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::WAITALL;
    let received = rustix::io::retry_on_intr(|| {
        rustix::net::recvmsg(stream, &mut [IoSliceMut::new(&mut length)], &mut control, flags)
    })?;
    if received.bytes < length.len() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let mut files = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(sent) = message {
            files.extend(sent);
        }
    }
    let mut body = Vec::new();
    stream.take(u64::from_ne_bytes(length)).read_to_end(&mut body)?;
    Ok((decode(&body).map_err(io::Error::other)?, files))
}
