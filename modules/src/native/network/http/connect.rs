//! Opens the stream for one request: direct or through a proxy, with or without TLS.

use std::io::{self, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use rustls::pki_types::ServerName;
use rustls::{CertificateError, ClientConnection, StreamOwned};

use super::auth::Credentials;
use super::headers::Headers;
use super::url::{Url, is_within};
use super::{Client, tls, wire};
use crate::accounts;

pub(super) trait Stream: Read + Write {}

impl<T: Read + Write> Stream for T {}

pub(super) struct Proxy {
    url: Url,
    credentials: Option<Credentials>,
}

impl Proxy {
    /// The proxy that the task's environment names for a URL.
    pub(super) fn for_url(client: &Client, url: &Url) -> Option<Self> {
        let setting = |name: &str| {
            let value = client.context.variable(name);
            value.or_else(|| client.context.variable(&name.to_uppercase()))
        };
        let exempt = setting("no_proxy").unwrap_or_default();
        let is_exempt =
            exempt.split(',').map(str::trim).filter(|it| !it.is_empty()).any(|domain| {
                domain == "*" || is_within(url.host(), domain) || is_within(&url.authority, domain)
            });
        if is_exempt || !client.options.use_proxy || client.unix_socket.is_some() {
            return None;
        }
        let named = setting(&format!("{}_proxy", url.scheme)).filter(|it| !it.is_empty())?;
        let scheme = if named.contains("://") { "" } else { "http://" };
        let (url, credentials) = Url::parse(&format!("{scheme}{named}")).ok()?;
        Some(Self { url, credentials })
    }

    pub(super) fn authorize(&self, headers: &mut Headers) {
        if let Some(credentials) = &self.credentials {
            headers.set("Proxy-Authorization", credentials.basic());
        }
    }

    fn tunnel(&self, stream: &mut dyn Stream, url: &Url) -> io::Result<()> {
        let host =
            if url.host().contains(':') { format!("[{}]", url.host()) } else { url.host().into() };
        let address = format!("{host}:{}", url.port().unwrap_or_default());
        let mut headers = Headers::default();
        headers.set("Host", &address);
        self.authorize(&mut headers);
        stream.write_all(&wire::request_head("CONNECT", &address, &headers)?)?;
        // The server is silent until we greet it, so nothing of its is lost in this buffer.
        match wire::read_head(&mut BufReader::new(stream))? {
            wire::Head { status: 200, .. } => Ok(()),
            wire::Head { status, reason, .. } => {
                Err(io::Error::other(format!("Tunnel connection failed: {status} {reason}")))
            }
        }
    }
}

pub(super) fn open(
    client: &Client,
    url: &Url,
    proxy: Option<&Proxy>,
) -> io::Result<Box<dyn Stream>> {
    let mut stream: Box<dyn Stream> = match client.unix_socket {
        Some(path) => {
            let stream = UnixStream::connect(path)?;
            stream.set_read_timeout(Some(client.timeout))?;
            stream.set_write_timeout(Some(client.timeout))?;
            Box::new(stream)
        }
        None => Box::new(dial(client, proxy.map_or(url, |proxy| &proxy.url))?),
    };
    match proxy {
        Some(proxy) if url.is_secure() => proxy.tunnel(&mut *stream, url)?,
        Some(proxy) if proxy.url.is_secure() => return secure(client, &proxy.url, stream),
        _ => {}
    }
    if url.is_secure() { secure(client, url, stream) } else { Ok(stream) }
}

fn dial(client: &Client, url: &Url) -> io::Result<TcpStream> {
    let port = url.port().ok_or_else(|| io::Error::other("the port is not a number"))?;
    let mut outcome = Err(io::Error::other("[Errno -2] Name or service not known"));
    for address in accounts::resolve_host(url.host(), port).unwrap_or_default() {
        outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, client.timeout));
    }
    let stream = outcome?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(client.timeout))?;
    stream.set_write_timeout(Some(client.timeout))?;
    Ok(stream)
}

fn secure(client: &Client, url: &Url, mut stream: Box<dyn Stream>) -> io::Result<Box<dyn Stream>> {
    let name = ServerName::try_from(url.host().to_owned()).map_err(io::Error::other)?;
    let configuration = Arc::new(tls::configure(client).map_err(io::Error::other)?);
    let mut connection = ClientConnection::new(configuration, name).map_err(io::Error::other)?;
    while connection.is_handshaking() {
        connection.complete_io(&mut stream).map_err(|error| {
            match error.get_ref().and_then(|cause| cause.downcast_ref()) {
                Some(rustls::Error::InvalidCertificate(cause)) => distrust(cause, url),
                _ => error,
            }
        })?;
    }
    Ok(Box::new(StreamOwned::new(connection, stream)))
}

fn distrust(cause: &CertificateError, url: &Url) -> io::Error {
    let cause = match cause {
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            format!("Hostname mismatch, certificate is not valid for '{}'.", url.host())
        }
        CertificateError::UnknownIssuer => "unable to get local issuer certificate".into(),
        _ if tls::is_self_signed(cause) => "self-signed certificate".into(),
        _ => cause.to_string(),
    };
    io::Error::other(format!("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: {cause}"))
}
