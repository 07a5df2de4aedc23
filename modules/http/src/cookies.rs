//! The cookies that were set while one request was followed to its end.

use std::cmp::Reverse;

use cookie_store::CookieStore;

use super::{Headers, Url};

#[derive(Clone, Debug, Default)]
pub struct Cookies(CookieStore);

impl Cookies {
    pub(super) fn collect(&mut self, url: &Url, headers: &Headers) {
        let cookies = headers.all("set-cookie").filter_map(|field| field.parse().ok());
        self.0.store_response_cookies(cookies, &url.parsed);
    }

    pub(super) fn header_for(&self, url: &Url) -> String {
        let mut cookies = self.0.matches(&url.parsed);
        // The store takes loopback for secure, which Ansible does not.
        cookies.retain(|cookie| url.is_secure() || cookie.secure() != Some(true));
        cookies.sort_by_key(|cookie| Reverse(cookie.path.len()));
        Self::line(cookies.iter().map(|cookie| cookie.name_value()))
    }

    /// Each name and its value.
    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter_unexpired().map(|cookie| cookie.name_value())
    }

    pub fn line<'a>(cookies: impl Iterator<Item = (&'a str, &'a str)>) -> String {
        cookies.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("; ")
    }
}
