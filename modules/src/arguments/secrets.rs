//! Keeps the values of `no_log` options out of a result.

use super::{Json, python_str};

const WHOLE: &str = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER";
const PART: &str = "********";

#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub(super) fn add(&mut self, value: &Json) {
        match value {
            Json::Null | Json::Bool(_) => {}
            Json::Array(items) => items.iter().for_each(|item| self.add(item)),
            Json::Object(entries) => entries.values().for_each(|item| self.add(item)),
            _ => self.0.extend(Some(python_str(value)).filter(|text| !text.is_empty())),
        }
        // The longest goes first, so that one secret inside another leaves nothing of either.
        self.0.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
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
