//! Opens the stream for one request: direct or through a proxy, with or without TLS.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use machine::accounts;
use rustls::pki_types::ServerName;
use rustls::{ClientConnection, StreamOwned};

use super::message::is_hang_up;
use super::proxy::Proxy;
use super::{Client, Failure, Url, handshake, tls};

pub(super) trait Stream: Read + Write {}

impl<T: Read + Write> Stream for T {}

pub(super) fn open(
    client: &Client,
    url: &Url,
    proxy: Option<&Proxy>,
) -> Result<Box<dyn Stream>, Failure> {
    let peer = proxy.filter(|_| !url.is_secure()).map_or(url, |proxy| &proxy.url);
    let mut stream = reach(client, url, proxy)?;
    if !peer.is_secure() {
        return Ok(stream);
    }
    let name = ServerName::try_from(peer.host().to_owned()).map_err(Failure::unsupported)?;
    let configuration = Arc::new(tls::configure(client)?);
    let mut connection =
        ClientConnection::new(configuration, name.clone()).map_err(io::Error::other)?;
    while connection.is_handshaking() {
        let Err(error) = connection.complete_io(&mut stream) else { continue };
        let hung_up = is_hang_up(&error) || error.kind() == ErrorKind::UnexpectedEof;
        if hung_up && handshake::takes_older_ciphers(&mut reach(client, url, proxy)?, name) {
            return Err(Failure::unsupported("the server has only older TLS ciphers"));
        }
        return Err(handshake::failure(error, peer.host()));
    }
    Ok(Box::new(StreamOwned::new(connection, stream)))
}

/// The stream on which TLS may begin.
fn reach(client: &Client, url: &Url, proxy: Option<&Proxy>) -> io::Result<Box<dyn Stream>> {
    if let Some(path) = client.unix_socket {
        let stream = UnixStream::connect(path)?;
        stream.set_read_timeout(Some(client.timeout))?;
        stream.set_write_timeout(Some(client.timeout))?;
        return Ok(Box::new(stream));
    }
    let peer = proxy.map_or(url, |proxy| &proxy.url);
    let mut stream = client.task.dial(peer.host(), peer.port(), client.timeout)?;
    if let Some(proxy) = proxy.filter(|_| url.is_secure()) {
        proxy.tunnel(&mut stream, url)?;
    }
    Ok(Box::new(stream))
}

/// Tries each of the host's addresses. `timeout` then holds for each read and write too.
pub fn dial(host: &str, port: u16, timeout: Duration) -> io::Result<TcpStream> {
    let mut outcome = Err(io::Error::other("[Errno -2] Name or service not known"));
    for address in accounts::resolve_host(host, port).unwrap_or_default() {
        outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, timeout));
    }
    let stream = outcome?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(timeout))?;
    stream.set_write_timeout(Some(timeout))?;
    Ok(stream)
}
