//! Job ids.

use std::fmt;
use std::io;

use serde::{Deserialize, Serialize};

/// `j`, digits, a dot and digits, as in Ansible. So it is safe as a file's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct JobId(String);

impl JobId {
    pub fn random() -> io::Result<Self> {
        let draw = || getrandom::u64().map_err(|error| io::Error::other(error.to_string()));
        Ok(Self(format!("j{}.{}", draw()? % 1_000_000_000_000, draw()? % 1_000_000)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let is_number =
            |part: &str| (1..=20).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit());
        let (first, second) = text.strip_prefix('j')?.split_once('.')?;
        (is_number(first) && is_number(second)).then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for JobId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("this is no job id")
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
