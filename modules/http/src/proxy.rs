//! The proxy that the task's environment names for a URL.

use std::io::{self, BufReader};

use super::connect::Stream;
use super::{Client, Credentials, Headers, Url, framing};

pub(super) struct Proxy {
    pub(super) url: Url,
    credentials: Option<Credentials>,
}

impl Proxy {
    pub(super) fn for_url(client: &Client, url: &Url) -> io::Result<Option<Self>> {
        let setting = |name: &str| {
            let value = client.task.variable(name);
            value.or_else(|| client.task.variable(&name.to_uppercase())).unwrap_or_default()
        };
        let covers = |domain: &str| {
            domain == "*" || is_within(url.host(), domain) || is_within(url.authority(), domain)
        };
        let is_exempt =
            setting("no_proxy").split(',').map(str::trim).filter(|it| !it.is_empty()).any(covers);
        let variable = format!("{}_proxy", url.scheme());
        let named = setting(&variable);
        if named.is_empty()
            || is_exempt
            || !client.options.use_proxy
            || client.unix_socket.is_some()
        {
            return Ok(None);
        }
        let malformed = || io::Error::other(format!("{variable} names no HTTP proxy"));
        Self::parse(&named).ok_or_else(malformed).map(Some)
    }

    /// A proxy has no path, so its password may hold any character unquoted.
    fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let (login, server) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (url, _) = Url::parse(&format!("{scheme}://{server}")).ok()?;
        let credentials = (!login.is_empty()).then(|| Credentials::of_url(login));
        url.is_http().then_some(Self { url, credentials })
    }

    pub(super) fn authorize(&self, headers: &mut Headers) {
        if let Some(credentials) = &self.credentials {
            headers.set("Proxy-Authorization", credentials.basic());
        }
    }

    pub(super) fn tunnel(&self, stream: &mut dyn Stream, url: &Url) -> io::Result<()> {
        let address = format!("{}:{}", url.parsed.host_str().unwrap_or_default(), url.port());
        let mut headers = Headers::default();
        headers.set("Host", &address);
        self.authorize(&mut headers);
        stream.write_all(&framing::request_head("CONNECT", &address, &headers)?)?;
        // The server is silent until we greet it, so nothing of its is lost in this buffer.
        match framing::read_head(&mut BufReader::new(stream))? {
            framing::Head { status: 200, .. } => Ok(()),
            framing::Head { status, reason, .. } => {
                Err(io::Error::other(format!("Tunnel connection failed: {status} {reason}")))
            }
        }
    }
}

/// Whether a host is `domain`, or lies below it.
fn is_within(host: &str, domain: &str) -> bool {
    let (host, domain) = (host.to_lowercase(), domain.trim_start_matches('.').to_lowercase());
    host.strip_suffix(&domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
