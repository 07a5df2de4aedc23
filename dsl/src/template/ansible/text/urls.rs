//! URLs, as Python's `urllib.parse` takes them apart.

use std::net::Ipv6Addr;

use crate::map;
use crate::template::{Call, Function, Result, iterate};
use crate::value::{Map, Value};

pub const FILTERS: &[Function] =
    &[Function::new("urldecode", urldecode), Function::new("urlsplit", urlsplit)];

pub const TESTS: &[Function] = &[
    Function::new("uri", |call| is_uri_that(call, |_| true)),
    Function::new("url", |call| {
        is_uri_that(call, |url| !url.netloc.is_empty() || url.scheme == "file")
    }),
    Function::new("urn", |call| is_uri_that(call, |url| url.scheme == "urn")),
];

struct Url {
    scheme: String,
    netloc: String,
    path: String,
    query: String,
    fragment: String,
}

fn partition(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|next| next.is_ascii_alphanumeric() || "+-.".contains(next))
}

impl Url {
    fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches(|first| first <= ' ').replace(['\t', '\r', '\n'], "");
        let with_scheme = text.split_once(':').filter(|(scheme, _)| is_scheme(scheme));
        let (scheme, rest) = with_scheme.unwrap_or(("", &text));
        let (netloc, rest) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len())),
            None => ("", rest),
        };
        if netloc.contains(['[', ']']) {
            let inside = partition(netloc, '[').1.split_once(']');
            let address = inside.map(|(address, _)| partition(address, '%').0.parse::<Ipv6Addr>());
            address.and_then(std::result::Result::ok).ok_or("Invalid IPv6 URL")?;
        }
        let (rest, fragment) = partition(rest, '#');
        let (path, query) = partition(rest, '?');
        let [netloc, path, query, fragment] = [netloc, path, query, fragment].map(String::from);
        Ok(Self { scheme: scheme.to_lowercase(), netloc, path, query, fragment })
    }

    fn into_parts(self) -> Result<Map> {
        let (login, address) = match self.netloc.rsplit_once('@') {
            Some((login, address)) => (Some(login), address),
            None => (None, &*self.netloc),
        };
        let (host, port) = match address.split_once('[').map(|(_, rest)| partition(rest, ']')) {
            Some((host, rest)) => (host, partition(rest, ':').1),
            None => partition(address, ':'),
        };
        let port = (!port.is_empty()).then(|| port.parse::<u16>()).transpose();
        let port = port.map_err(|_| "the port is not an integer in the range 0-65535")?;
        Ok(map! {
            "fragment" => self.fragment,
            "hostname" => (!host.is_empty()).then(|| host.to_lowercase()),
            "netloc" => self.netloc.as_str(),
            "password" => login.and_then(|login| Some(login.split_once(':')?.1)),
            "path" => self.path,
            "port" => port.map(u32::from),
            "query" => self.query,
            "scheme" => self.scheme,
            "username" => login.map(|login| partition(login, ':').0),
        })
    }
}

fn urlsplit(call: &Call) -> Result<Value> {
    let [wanted] = call.arguments(["query"])?;
    let parts = Url::parse(call.subject().str()?)?.into_parts()?;
    match wanted.str_or("")? {
        "" => Ok(parts.into()),
        name => (parts.get(name).cloned())
            .ok_or_else(|| format!("urlsplit: unknown URL component: {name}").into()),
    }
}

fn urldecode(call: &Call) -> Result<Value> {
    call.arguments([])?;
    let text = call.subject().str()?.replace('+', " ");
    Ok(percent_encoding::percent_decode(&pycompat::codec::to_bytes(&text))
        .decode_utf8_lossy()
        .as_ref()
        .into())
}

fn is_uri_that(call: &Call, holds: fn(&Url) -> bool) -> Result<Value> {
    let [schemes] = call.arguments(["schemes"])?;
    let Ok(url) = call.subject().str().and_then(Url::parse) else { return Ok(false.into()) };
    let is_allowed = match schemes.given().filter(|schemes| schemes.is_truthy()) {
        None => true,
        Some(Value::Str(schemes)) => schemes.contains(&url.scheme),
        Some(schemes) => iterate(schemes)?.contains(&url.scheme.as_str().into()),
    };
    Ok((is_allowed && holds(&url)).into())
}
