//! URLs. The `url` crate finds the server, but tidies the rest as a browser would. Ansible sends
//! the path and the query as they were written, and a signed URL depends on that.

use std::fmt;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode, percent_encode};
use pycompat::codec;
use url::ParseError;
use wire::module::{Result, Stop};

use super::auth::Credentials;

/// What cannot stand in a request line.
pub const UNSENDABLE: &AsciiSet = &CONTROLS.add(b' ');

#[derive(Clone, Debug)]
pub struct Url {
    pub(super) parsed: url::Url,
    /// Without any credentials.
    written: String,
}

impl Url {
    /// Also gives the credentials that were in it, which the URL itself never shows again.
    pub fn parse(text: &str) -> Result<(Self, Option<Credentials>)> {
        let (written, login) = split_login(text.trim());
        let parsed = url::Url::parse(&written).map_err(|error| match error {
            ParseError::RelativeUrlWithoutBase => {
                Stop::failed(format!("unknown url type: '{written}'"))
            }
            ParseError::EmptyHost | ParseError::InvalidPort => {
                Stop::failed(format!("the URL has an {error}"))
            }
            // Such as a name beyond ASCII, or an address with a zone.
            _ => Stop::declined(format!("the URL's host is not understood: {error}")),
        })?;
        let url = Self { parsed, written };
        if url.scheme() != "file" && url.written.contains(|it: char| it.is_control() || it == ' ') {
            let message =
                format!("URL can't contain control characters or spaces: {:?}", url.written);
            return Err(Stop::failed(message));
        } else if url.is_http() && url.authority().is_empty() {
            return Err(Stop::failed("the URL has an empty host"));
        }
        Ok((url, login.map(Credentials::of_url)))
    }

    pub fn scheme(&self) -> &str {
        self.parsed.scheme()
    }

    pub fn is_http(&self) -> bool {
        matches!(self.scheme(), "http" | "https")
    }

    pub fn is_secure(&self) -> bool {
        self.scheme() == "https"
    }

    pub fn host(&self) -> &str {
        self.parsed.host_str().unwrap_or_default().trim_matches(['[', ']'])
    }

    pub fn port(&self) -> u16 {
        self.parsed.port_or_known_default().unwrap_or_default()
    }

    /// The host and the port.
    pub fn authority(&self) -> &str {
        split(&self.written)[1]
    }

    /// The path and the query.
    pub fn target(&self) -> &str {
        split(&self.written)[2].split('#').next().unwrap_or_default()
    }

    pub fn file_name(&self) -> &str {
        let path = self.target().split('?').next().unwrap_or_default();
        Some(pycompat::path::split(path).1).filter(|it| !it.is_empty()).unwrap_or("index.html")
    }

    /// What the request line asks for.
    pub fn resource(&self) -> String {
        let slash = if self.target().starts_with('/') { "" } else { "/" };
        format!("{slash}{}", quote(self.target(), UNSENDABLE))
    }

    /// The URL that a `Location` on this page stands for.
    pub fn join(&self, location: &str) -> String {
        if location.starts_with('/') && !location.starts_with("//") {
            return format!("{}://{}{location}", self.scheme(), self.authority());
        }
        let is_relative = url::Url::parse(location) == Err(ParseError::RelativeUrlWithoutBase);
        match self.parsed.join(location) {
            Ok(joined) if is_relative => joined.into(),
            _ => location.into(),
        }
    }

    /// Whether what was meant for this server may go to that one. Only moving to TLS is allowed.
    pub fn vouches_for(&self, other: &Self) -> bool {
        let [from, to] = [self, other].map(|url| (url.is_secure(), url.port()));
        self.host() == other.host() && (from == to || (from, to) == ((false, 80), (true, 443)))
    }
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.written)
    }
}

/// What comes before the authority, the authority, and the rest.
pub fn split(url: &str) -> [&str; 3] {
    let (scheme, rest) = url.split_at(url.find(':').map_or(0, |colon| colon + 1));
    let Some(rest) = rest.strip_prefix("//") else { return [scheme, "", rest] };
    let (authority, target) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    [&url[..scheme.len() + 2], authority, target]
}

/// A URL without its `name:password@`, and that login.
pub fn split_login(url: &str) -> (String, Option<&str>) {
    let [scheme, authority, target] = split(url);
    match authority.rsplit_once('@') {
        Some((login, server)) => {
            (format!("{scheme}{server}{target}"), Some(login).filter(|it| !it.is_empty()))
        }
        None => (url.into(), None),
    }
}

pub fn quote(text: &str, unsafe_bytes: &'static AsciiSet) -> String {
    percent_encode(&codec::to_bytes(text), unsafe_bytes).to_string()
}

pub fn unquote(text: &str) -> Vec<u8> {
    percent_decode(&codec::to_bytes(text)).collect()
}

#[cfg(test)]
mod tests {
    use super::{Stop, Url};

    fn url(text: &str) -> Url {
        Url::parse(text).unwrap().0
    }

    #[test]
    fn locations_resolve_against_the_page() {
        for (location, expected) in [
            ("d", "http://h/a/d"),
            ("../../d e?x=/../", "http://h/d%20e?x=/../"),
            ("?y", "http://h/a/b?y"),
            ("/go/http://i?'", "http://h/go/http://i?'"),
            ("//i/d", "http://i/d"),
            ("https://i", "https://i"),
        ] {
            assert_eq!(url("http://h/a/b?c").join(location), expected);
        }
    }

    #[test]
    fn credentials_leave_the_url() {
        let (url, credentials) = Url::parse(r"HTTPS://d\a:b%40@c@[::1]:8/é#f").unwrap();
        assert_eq!((url.host(), url.port(), url.resource()), ("::1", 8, "/%C3%A9".into()));
        assert_eq!(url.to_string(), "HTTPS://[::1]:8/é#f");
        assert_eq!(credentials.unwrap().password, "b@@c");
    }

    #[test]
    fn a_malformed_url_fails_and_an_unusual_host_is_declined() {
        for malformed in ["http://h/a\r\nX: y", "http:h", "http:///h", "http://h:x", "h"] {
            assert!(matches!(Url::parse(malformed), Err(Stop::Failed { .. })), "{malformed}");
        }
        for unusual in ["http://é.example", "http://[fe80::1%25lo]"] {
            assert!(matches!(Url::parse(unusual), Err(Stop::Declined { .. })), "{unusual}");
        }
        assert_eq!(url("http://xn--9ca.a_b.example").host(), "xn--9ca.a_b.example");
    }

    #[test]
    fn only_the_same_server_is_vouched_for() {
        assert!(url("http://h").vouches_for(&url("http://H:80/a")));
        assert!(url("http://h").vouches_for(&url("https://h")));
        for other in ["http://h", "https://h:444", "https://a.h"] {
            assert!(!url("https://h").vouches_for(&url(other)), "{other}");
        }
    }
}
