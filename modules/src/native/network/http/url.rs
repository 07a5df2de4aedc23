//! URLs, taken apart as far as a request needs.

use std::fmt;

use pycompat::codec;

use super::auth::Credentials;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url {
    pub scheme: String,
    /// The host and the port as they were written, without any credentials.
    pub authority: String,
    /// The path and the query.
    pub target: String,
}

impl Url {
    /// Also gives the credentials that were in it, which the URL itself never shows again.
    pub fn parse(text: &str) -> Result<(Self, Option<Credentials>), String> {
        let text = text.trim();
        let (scheme, rest) = text.split_once("://").ok_or(format!("unknown url type: '{text}'"))?;
        let rest = rest.split('#').next().unwrap_or_default();
        let (authority, target) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let (user, authority) = authority.rsplit_once('@').unwrap_or(("", authority));
        let url = Self {
            scheme: scheme.to_lowercase(),
            authority: authority.into(),
            target: target.into(),
        };
        if url.scheme != "file" && url.to_string().contains(|it: char| it.is_control() || it == ' ')
        {
            return Err(format!(
                "URL can't contain control characters or spaces: {:?}",
                url.to_string()
            ));
        }
        let (name, password) = user.split_once(':').unwrap_or((user, ""));
        let credentials = Credentials { name: unquote(name), password: unquote(password) };
        Ok((url, (!user.is_empty()).then_some(credentials)))
    }

    pub fn is_secure(&self) -> bool {
        self.scheme == "https"
    }

    fn host_and_port(&self) -> (&str, &str) {
        let split = self.authority.rsplit_once(':').filter(|(_, port)| !port.contains(']'));
        split.unwrap_or((&self.authority, ""))
    }

    pub fn host(&self) -> &str {
        self.host_and_port().0.trim_matches(['[', ']'])
    }

    pub fn port(&self) -> Option<u16> {
        match self.host_and_port().1 {
            "" if self.is_secure() => Some(443),
            "" => Some(80),
            digits => digits.parse().ok(),
        }
    }

    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    pub fn file_name(&self) -> &str {
        Some(pycompat::path::split(self.path()).1)
            .filter(|it| !it.is_empty())
            .unwrap_or("index.html")
    }

    /// What the request line asks for.
    pub fn resource(&self) -> String {
        let slash = if self.target.starts_with('/') { "" } else { "/" };
        format!("{slash}{}", quote(&self.target, |byte| byte.is_ascii_graphic()))
    }

    /// The URL that a `Location` on this page stands for.
    pub fn join(&self, location: &str) -> String {
        let Self { scheme, authority, .. } = self;
        let location = location.trim().replace(' ', "%20");
        let (path, query) = location.split_at(location.find(['?', '#']).unwrap_or(location.len()));
        match path {
            _ if path.contains("://") && !path.starts_with('/') => location,
            _ if path.starts_with("//") => format!("{scheme}:{location}"),
            "" => format!("{scheme}://{authority}{}{query}", self.path()),
            _ => {
                let folder = self.path().rsplit_once('/').unwrap_or_default().0;
                let whole =
                    if path.starts_with('/') { path.into() } else { format!("{folder}/{path}") };
                format!("{scheme}://{authority}{}{query}", without_dots(&whole))
            }
        }
    }

    /// Whether what was meant for this server may go to that one. Only moving to TLS is allowed.
    pub fn vouches_for(&self, other: &Self) -> bool {
        let [from, to] = [self, other].map(|url| (url.is_secure(), url.port()));
        self.host().eq_ignore_ascii_case(other.host())
            && (from == to || (from, to) == ((false, Some(80)), (true, Some(443))))
    }
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}://{}{}", self.scheme, self.authority, self.target)
    }
}

fn without_dots(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    let ends_in_dots = (path.ends_with("/.") || path.ends_with("/..")) && !kept.is_empty();
    format!("/{}{}", kept.join("/"), if ends_in_dots { "/" } else { "" })
}

/// Whether a host is `domain`, or lies below it.
pub fn is_within(host: &str, domain: &str) -> bool {
    let (host, domain) = (host.to_lowercase(), domain.trim_start_matches('.').to_lowercase());
    host.strip_suffix(&domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

pub fn quote(text: &str, is_safe: impl Fn(u8) -> bool) -> String {
    let piece = |byte| if is_safe(byte) { char::from(byte).into() } else { format!("%{byte:02X}") };
    text.bytes().map(piece).collect()
}

pub fn unquote(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece
            .split_at_checked(2)
            .and_then(|(code, rest)| Some((hex::decode(code).ok()?, rest)))
        {
            Some((byte, rest)) => bytes.extend(byte.into_iter().chain(rest.bytes())),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    codec::from_bytes(&bytes)
}

#[cfg(test)]
mod tests {
    use super::Url;

    fn url(text: &str) -> Url {
        Url::parse(text).unwrap().0
    }

    #[test]
    fn locations_resolve_against_the_page() {
        for (location, expected) in [
            ("d", "http://h/a/d"),
            ("../../d e?x=/../", "http://h/d%20e?x=/../"),
            ("/d/.", "http://h/d/"),
            ("?y", "http://h/a/b?y"),
            ("/go/http://i", "http://h/go/http://i"),
            ("//i/d", "http://i/d"),
            ("https://i", "https://i"),
        ] {
            assert_eq!(url("http://h/a/b?c").join(location), expected);
        }
    }

    #[test]
    fn credentials_leave_the_url() {
        let (url, credentials) = Url::parse("HTTPS://a:b%40@c@[::1]:8/é#f").unwrap();
        assert_eq!((url.host(), url.port(), url.resource()), ("::1", Some(8), "/%C3%A9".into()));
        assert_eq!(url.to_string(), "https://[::1]:8/é");
        assert_eq!(credentials.unwrap().password, "b@@c");
        assert!(Url::parse("http://h/a\r\nX: y").is_err());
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
