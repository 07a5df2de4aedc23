//! A pattern of `bytes`, in which `.` is one byte, `\xe9` is that byte and `\w` is ASCII.
//!
//! The pattern and the subject are spelled with one character for each byte.

use std::borrow::Cow;
use std::ops::Range;

use super::{Error, Flags, Regex};
use crate::codec;

#[derive(Clone, Debug)]
pub struct BytesRegex {
    source: String,
    regex: Regex,
}

#[derive(Clone, Debug)]
pub struct BytesMatch {
    pub range: Range<usize>,
    /// Every group after the whole match, as text.
    pub groups: Vec<Option<String>>,
}

impl BytesRegex {
    pub fn new(pattern: &str, flags: Flags) -> Result<Self, Error> {
        let flags = flags | Flags::ASCII | Flags::BYTES;
        let regex = Regex::with_flags(&spelled(&codec::to_bytes(pattern)), flags)?;
        Ok(Self { source: pattern.into(), regex })
    }

    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// The name of each group after the whole match.
    pub fn group_names(&self) -> &[Option<String>] {
        &self.regex.0.names
    }

    pub fn is_match(&self, subject: &[u8]) -> Result<bool, Error> {
        self.regex.is_match(&spelled(subject))
    }

    pub fn search(&self, subject: &[u8]) -> Result<Option<BytesMatch>, Error> {
        let subject = spelled(subject);
        let offset = |position: usize| subject[..position].chars().count();
        Ok(self.regex.search(&subject)?.map(|found| BytesMatch {
            range: offset(found.range.start)..offset(found.range.end),
            groups: found.groups.iter().map(|group| group.map(text_of)).collect(),
        }))
    }

    /// `search(subject).expand(template)`, as text.
    pub fn expand(&self, template: &str, subject: &[u8]) -> Result<Option<String>, Error> {
        let expanded =
            self.regex.expand(&spelled(&codec::to_bytes(template)), &spelled(subject))?;
        Ok(expanded.as_deref().map(text_of))
    }
}

fn spelled(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) if text.is_ascii() => text.into(),
        _ => bytes.iter().copied().map(codec::escape).collect(),
    }
}

/// A byte's surrogate ends in that byte, as does the character that an octal escape gives.
fn text_of(spelled: &str) -> String {
    codec::from_vec(spelled.chars().map(|character| codec::code_point(character) as u8).collect())
}
