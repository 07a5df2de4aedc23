//! The header fields of a request or a response, and the cookies that pass between them.

use super::url::{Url, is_within};

#[derive(Clone, Debug, Default)]
pub struct Headers(pub Vec<(String, String)>);

impl Headers {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter(move |(own, _)| own.eq_ignore_ascii_case(name))
            .map(|(_, value)| &**value)
    }

    pub fn get<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.all(name).next()
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.remove(|own| own.eq_ignore_ascii_case(name));
        self.0.push((name.into(), value.into()));
    }

    pub fn set_default(&mut self, name: &str, value: impl Into<String>) {
        if self.get(name).is_none() {
            self.set(name, value);
        }
    }

    /// The test is given each name in lower case.
    pub fn remove(&mut self, is_doomed: impl Fn(&str) -> bool) {
        self.0.retain(|(name, _)| !is_doomed(&name.to_lowercase()));
    }
}

/// The value of `name` in a field such as `attachment; filename="a b"`.
pub fn parameter(field: &str, separator: char, name: &str) -> Option<String> {
    let mut is_quoted = false;
    let parts = field.split(|character| {
        is_quoted ^= character == '"';
        character == separator && !is_quoted
    });
    let mut pairs = parts.filter_map(|part| part.split_once('='));
    let (_, value) = pairs.find(|(own, _)| own.trim().eq_ignore_ascii_case(name))?;
    Some(value.trim().trim_matches('"').into())
}

#[derive(Clone, Debug)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    domain: String,
    path: String,
    needs_tls: bool,
}

/// The cookies that were set while one request was followed to its end.
#[derive(Clone, Debug, Default)]
pub struct Cookies(pub Vec<Cookie>);

impl Cookies {
    pub fn collect(&mut self, url: &Url, headers: &Headers) {
        for field in headers.all("set-cookie") {
            let (pair, attributes) = field.split_once(';').unwrap_or((field, ""));
            let Some((name, value)) = pair.split_once('=') else { continue };
            let domain =
                parameter(attributes, ';', "domain").filter(|it| is_within(url.host(), it));
            self.0.retain(|old| old.name != name.trim());
            self.0.push(Cookie {
                name: name.trim().into(),
                value: value.trim().into(),
                domain: domain.unwrap_or_else(|| url.host().into()),
                path: parameter(attributes, ';', "path").unwrap_or_default(),
                needs_tls: attributes.split(';').any(|it| it.trim().eq_ignore_ascii_case("secure")),
            });
        }
    }

    pub fn header_for(&self, url: &Url) -> String {
        Self::line(self.0.iter().filter(|cookie| {
            is_within(url.host(), &cookie.domain)
                && url.resource().starts_with(&cookie.path)
                && (url.is_secure() || !cookie.needs_tls)
        }))
    }

    pub fn line<'a>(cookies: impl IntoIterator<Item = &'a Cookie>) -> String {
        let pairs = cookies.into_iter().map(|Cookie { name, value, .. }| format!("{name}={value}"));
        pairs.collect::<Vec<_>>().join("; ")
    }
}
