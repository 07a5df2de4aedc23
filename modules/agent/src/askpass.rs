//! The controller's side job for the agent: as `SSH_ASKPASS`, it carries ssh's questions to the
//! controller, so that a password is in no argument list, environment or file.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};

pub fn ask(address: &str, question: &str) -> io::Result<()> {
    let (name, ticket) = address.split_once(' ').unwrap_or((address, ""));
    let mut socket = UnixStream::connect_addr(&SocketAddr::from_abstract_name(name)?)?;
    // ssh says `none` when it only has something to show, such as "touch your key".
    let kind = std::env::var("SSH_ASKPASS_PROMPT").unwrap_or_default();
    write!(socket, "{ticket}\n{kind}\n{question}")?;
    socket.shutdown(Shutdown::Write)?;

    let mut answer = Vec::new();
    socket.read_to_end(&mut answer)?;
    if answer.is_empty() {
        let question = question.lines().next().unwrap_or_default().trim();
        return Err(io::Error::other(format!("there is no answer to: {question}")));
    }
    io::stdout().write_all(&answer)
}
