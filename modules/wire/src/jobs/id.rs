//! Job ids.

use std::fmt;

use serde::{Deserialize, Serialize};

/// `j`, digits, a dot and digits, as in Ansible. So it is safe as a file's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct JobId(String);

impl JobId {
    pub fn from_random(number: u64) -> Self {
        Self(format!("j{}.{}", number / 1_000_000 % 1_000_000_000_000, number % 1_000_000))
    }

    pub fn parse(text: &str) -> Option<Self> {
        text.strip_prefix('j').is_some_and(is_two_numbers).then(|| Self(text.into()))
    }

    /// Also the ids of older releases of Ansible, which lack the `j`, and Mitogen's.
    pub fn parse_any(text: &str) -> Option<Self> {
        let is_mitogens = text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        Self::parse(text)
            .or_else(|| (is_two_numbers(text) || is_mitogens).then(|| Self(text.into())))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn is_two_numbers(text: &str) -> bool {
    let is_number =
        |part: &str| (1..=20).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit());
    text.split_once('.').is_some_and(|(first, second)| is_number(first) && is_number(second))
}

impl TryFrom<String> for JobId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse_any(&text).ok_or("this is no job id")
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
