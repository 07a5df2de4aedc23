//! Keeps the values of `no_log` options, and the passwords in URLs, out of a result.

use pycompat::repr;

use super::Json;

const WHOLE: &str = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER";
const PART: &str = "********";

#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, value: &Json) {
        match value {
            Json::Null | Json::Bool(_) => {}
            Json::Array(items) => items.iter().for_each(|item| self.add(item)),
            Json::Object(entries) => entries.values().for_each(|item| self.add(item)),
            _ => self.0.extend(Some(repr::json_str(value)).filter(|text| !text.is_empty())),
        }
        // The longest goes first, so that one secret inside another leaves nothing of either.
        self.0.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    }

    pub fn into_list(self) -> Vec<String> {
        self.0
    }

    pub fn mask(&self, value: &mut Json) {
        if self.0.is_empty() {
            return;
        }
        match value {
            Json::Null | Json::Bool(_) => {}
            Json::Array(items) => items.iter_mut().for_each(|item| self.mask(item)),
            Json::Object(entries) => entries.values_mut().for_each(|item| self.mask(item)),
            Json::Number(number) if self.0.contains(&number.to_string()) => *value = WHOLE.into(),
            Json::Number(_) => {}
            Json::String(text) if self.0.contains(text) => *text = WHOLE.into(),
            Json::String(text) => {
                self.0.iter().for_each(|secret| *text = text.replace(secret, PART));
            }
        }
    }
}

/// Masks the password of each `scheme://user:password@host` in a text.
pub fn without_url_passwords(text: &str) -> String {
    let mask = |rest: &str| {
        let authority = rest.split(|it: char| it == '/' || it.is_whitespace()).next()?;
        let (start, end) = (authority.find(':')? + 1, authority.rfind('@')?);
        (start < end).then(|| format!("{}{PART}{}", &rest[..start], &rest[end..]))
    };
    let pieces = text.split("://").enumerate();
    let masked = pieces.map(|(n, piece)| mask(piece).filter(|_| n > 0).unwrap_or(piece.into()));
    masked.collect::<Vec<_>>().join("://")
}

/// [`without_url_passwords`] for an option's value.
pub fn hide_url_passwords(value: &mut Json) {
    match value {
        Json::String(text) if text.contains("://") => *text = without_url_passwords(text),
        Json::Array(items) => items.iter_mut().for_each(hide_url_passwords),
        _ => {}
    }
}
