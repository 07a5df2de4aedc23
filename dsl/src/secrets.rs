//! The secrets that this process has met, and text without them.
//!
//! Whatever learns of a secret registers it, and whatever shows or records text masks it. Like the
//! terminal, the register belongs to the process.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

use aho_corasick::AhoCorasick;
use indexmap::IndexSet;
use itertools::Itertools;

use crate::value::{Map, Value};

pub const PLACEHOLDER: &str = "$REDACTED$";

/// A secret of several lines is also shown line by line, as in `stdout_lines`. Shorter lines are
/// punctuation and common words.
const SHORTEST_SECRET_LINE: usize = 8;
/// A run may meet a new secret on every host, so this many wait before the index is built again.
const MAX_UNINDEXED: usize = 32;

static REGISTER: LazyLock<RwLock<Register>> = LazyLock::new(RwLock::default);

#[derive(Default)]
struct Register {
    secrets: IndexSet<String>,
    passwords: HashSet<String>,
    /// Finds the oldest of `secrets`.
    index: Option<AhoCorasick>,
}

impl Register {
    fn indexed(&self) -> usize {
        self.index.as_ref().map_or(0, AhoCorasick::patterns_len)
    }

    fn add(&mut self, secret: &str) {
        let lines = secret.lines().map(str::trim).filter(|it| it.len() >= SHORTEST_SECRET_LINE);
        self.secrets.extend([secret].into_iter().chain(lines).map(String::from));
        if self.secrets.len() - self.indexed() > MAX_UNINDEXED {
            self.index = AhoCorasick::new(&self.secrets).ok();
        }
    }

    /// Where the secrets are, in no order. They may overlap.
    fn places(&self, text: &str) -> Vec<Range<usize>> {
        let indexed = self.index.iter().flat_map(|index| index.find_overlapping_iter(text));
        let later = self.secrets.as_slice()[self.indexed()..].iter();
        let later = later.flat_map(|secret| places_of(secret, text));
        indexed.map(|found| found.range()).chain(later).collect()
    }
}

fn places_of(part: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(part).map(|(start, found)| start..start + found.len())
}

fn read() -> RwLockReadGuard<'static, Register> {
    REGISTER.read().unwrap_or_else(PoisonError::into_inner)
}

/// The white space around a secret is no part of it.
pub fn register(secret: &str) {
    let secret = secret.trim();
    if !secret.is_empty() && !read().secrets.contains(secret) {
        REGISTER.write().unwrap_or_else(PoisonError::into_inner).add(secret);
    }
}

/// For what was typed, or opens a vault or a host. It is never written down.
pub fn register_password(password: &str) {
    if !read().passwords.contains(password) {
        REGISTER.write().unwrap_or_else(PoisonError::into_inner).passwords.insert(password.into());
    }
    register(password);
}

/// Registers every string and number in a value, but not the keys of its maps.
pub fn register_all(value: &Value) {
    each_scalar(value, &mut register);
}

fn each_scalar(value: &Value, visit: &mut impl FnMut(&str)) {
    match value {
        Value::Str(text) => visit(text),
        Value::List(items) | Value::Tuple(items) => {
            items.iter().for_each(|item| each_scalar(item, visit))
        }
        Value::Map(map) => map.values().for_each(|item| each_scalar(item, visit)),
        number if number.is_number() => visit(&number.to_string()),
        _ => {}
    }
}

/// Whether a name says that its value is a secret, although nothing has registered it.
pub fn is_telling(name: &str) -> bool {
    let name = name.to_lowercase();
    ["pass", "secret", "token", "private_key"].iter().any(|word| name.contains(word))
}

pub fn exist() -> bool {
    !read().secrets.is_empty()
}

pub fn count() -> usize {
    read().secrets.len()
}

/// `ages` counts from the oldest secret.
pub fn all_but_passwords(ages: Range<usize>) -> Vec<String> {
    let Register { secrets, passwords, .. } = &*read();
    let is_password = |it: &str| passwords.iter().any(|password| password.contains(it));
    secrets[ages].iter().filter(|secret| !is_password(secret)).cloned().collect()
}

/// All but the oldest `count`, for another process that has had those.
pub fn after(count: usize) -> Vec<String> {
    read().secrets.iter().skip(count).cloned().collect()
}

/// The secrets that a map holds, for whoever gets the map and must not show them either.
pub fn within(map: &Map) -> Vec<String> {
    let (register, mut found) = (read(), IndexSet::new());
    for value in map.values().filter(|_| !register.secrets.is_empty()) {
        each_scalar(value, &mut |text| {
            found.extend(register.places(text).into_iter().map(|place| text[place].to_owned()));
        });
    }
    found.into_iter().collect()
}

pub fn mask(text: &str) -> Cow<'_, str> {
    mask_with(PLACEHOLDER, text)
}

/// Secrets that overlap get one placeholder. Masking twice does no more than masking once.
pub fn mask_with<'a>(placeholder: &str, text: &'a str) -> Cow<'a, str> {
    let mut places = read().places(text);
    if places.is_empty() {
        return text.into();
    }
    places.extend(places_of(placeholder, text).filter(|place| !place.is_empty()));
    let (mut masked, mut done) = (String::new(), 0);
    for place in places.into_iter().sorted_by_key(|place| place.start) {
        if place.start >= done {
            masked.extend([&text[done..place.start], placeholder]);
        }
        done = done.max(place.end);
    }
    (masked + &text[done..]).into()
}

/// For showing variables that nobody has asked a task to print: what stands under a
/// [telling](is_telling) name is hidden too.
pub fn mask_variable(name: &str, value: &Value) -> Value {
    fn by_name(name: &str, value: &Value) -> Value {
        match value {
            Value::Null | Value::Bool(_) => value.clone(),
            _ if is_telling(name) => PLACEHOLDER.into(),
            Value::List(items) => items.iter().map(|item| by_name(name, item)).collect(),
            Value::Map(map) => {
                let entry = |(key, item): (&Value, _)| (key.clone(), by_name(&key.to_text(), item));
                map.iter().map(entry).collect::<Map>().into()
            }
            _ => value.clone(),
        }
    }
    mask_value(&by_name(name, value))
}

/// Masks strings and keys. A number that is a secret becomes the placeholder.
pub fn mask_value(value: &Value) -> Value {
    match value {
        Value::Str(text) => match mask(text) {
            Cow::Borrowed(_) => value.clone(),
            Cow::Owned(masked) => masked.into(),
        },
        Value::List(items) | Value::Tuple(items) => items.iter().map(mask_value).collect(),
        Value::Map(map) => {
            let mut masked = Map::default();
            for (key, item) in map.iter() {
                let key = mask_value(key);
                // Two secrets must not become one key.
                let numbered = (2..).map(|number| format!("{key} ({number})").into());
                let free =
                    [key.clone()].into_iter().chain(numbered).find(|it| !masked.contains_key(it));
                masked.insert(free.unwrap_or(key), mask_value(item));
            }
            split_again(map, &mut masked);
            masked.into()
        }
        Value::Encrypted(_) => PLACEHOLDER.into(),
        number if number.is_number() && read().secrets.contains(&number.to_string()) => {
            PLACEHOLDER.into()
        }
        other => other.clone(),
    }
}

/// Takes `stdout_lines` and its kin from the masked streams, since no single line shows that it is
/// part of a secret.
pub fn split_again(result: &Map, masked: &mut Map) {
    for (stream, lines) in [("stdout", "stdout_lines"), ("stderr", "stderr_lines")] {
        if let Some(Value::Str(text)) =
            masked.get(stream).filter(|it| result.get(stream) != Some(it))
            && masked.contains_key(lines)
        {
            let split = pycompat::text::splitlines(text).collect();
            masked.insert(lines.into(), split);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map;

    #[test]
    fn the_lines_of_a_stream_hold_no_line_of_a_secret() {
        register("first of two\nxy");
        let result = map! { "stdout" => "a first of two\nxy", "stdout_lines" => Value::from_iter(["a first of two", "xy"]) };
        assert_eq!(
            mask_value(&result.into()).get("stdout_lines"),
            Some(&Value::from_iter(["a $REDACTED$"]))
        );
    }

    #[test]
    fn secrets_that_overlap_leave_nothing_of_either() {
        ["otter-heron", " heron-newt\n"].into_iter().for_each(register);
        assert_eq!(mask("<otter-heron-newt> heron-newt"), "<$REDACTED$> $REDACTED$");
    }

    #[test]
    fn masking_again_changes_nothing() {
        ["DACTE", "stoat-7"].into_iter().for_each(register);
        assert_eq!(mask(&mask("a stoat-7")), "a $REDACTED$");
    }

    #[test]
    fn each_of_many_secrets_is_found() {
        let secrets: Vec<_> = (0..100).map(|number| format!("<vole {number}>")).collect();
        secrets.iter().for_each(|secret| register(secret));
        assert_eq!(mask_with("*", &secrets.join(" ")), ["*"; 100].join(" "));
    }

    #[test]
    fn lines_numbers_and_keys_are_masked() {
        register_all(&map! { "a" => "first of two\nsecond of two", "b" => 904_117 }.into());
        let shown = map! { "first of two" => 904_117, "second of two" => 9_041_170 };
        let masked = map! { PLACEHOLDER => PLACEHOLDER, "$REDACTED$ (2)" => 9_041_170 };
        assert_eq!(mask_value(&shown.into()), masked.into());
    }
}
