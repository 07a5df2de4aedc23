//! Stores a large value as its difference from the last one under the same key.
//!
//! Playbooks build lists, maps and texts by adding to them in a loop. Whole copies would cost the
//! square of their length.

use std::collections::HashMap;
use std::sync::Arc;

use dsl::value::{Map, Text, Value};
use dsl::vault::Vault;

use super::values::{Pairs, Stored};

const MANY_ITEMS: usize = 8;
const MANY_BYTES: usize = 256;

/// One host's last large value under each key. Writer and reader keep theirs in step.
#[derive(Default)]
pub(super) struct Growth(HashMap<Text, Value>);

impl Growth {
    pub fn store(&mut self, map: &Map) -> Pairs {
        self.pairs(map.iter())
    }

    fn pairs<'a>(&mut self, pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Pairs {
        pairs.map(|(key, value)| (Stored::of(key), self.entry(key, value))).collect()
    }

    fn entry(&mut self, key: &Value, value: &Value) -> Stored {
        let Some(key) = key.as_text().filter(|_| is_large(value)) else { return self.whole(value) };
        let (head, tail, middle) = match (self.0.remove(key), value) {
            (Some(Value::List(old)), Value::List(new)) => {
                let (head, tail) = shared_ends(old.iter(), new.iter(), |a, b| is_same(a, b));
                (head, tail, self.items(&new[head..new.len() - tail]))
            }
            (Some(Value::Map(old)), Value::Map(new)) => {
                let (head, tail) = shared_ends(old.iter(), new.iter(), is_same_pair);
                let middle = new.iter().take(new.len() - tail).skip(head);
                (head, tail, Stored::Map(self.pairs(middle)))
            }
            (Some(Value::Str(old)), Value::Str(new)) => {
                let (head, tail) = shared_ends(old.bytes(), new.bytes(), |a, b| a == b);
                let (start, end) =
                    (new.floor_char_boundary(head), new.ceil_char_boundary(new.len() - tail));
                let middle = Text::from(&new[start..end]).with_trust(new.trust());
                (start, new.len() - end, Stored::of(&middle.into()))
            }
            _ => (0, 0, self.whole(value)),
        };
        self.0.insert(key.clone(), value.clone());
        Stored::Large(head, tail, Box::new(middle))
    }

    fn whole(&mut self, value: &Value) -> Stored {
        match value {
            Value::List(items) => self.items(items),
            Value::Map(map) => Stored::Map(self.store(map)),
            other => Stored::of(other),
        }
    }

    fn items(&mut self, items: &[Value]) -> Stored {
        Stored::List(items.iter().map(|item| self.whole(item)).collect())
    }
}

/// Reads what a [`Growth`] has stored, in the same order.
pub(super) struct Loader<'a> {
    pub growth: &'a mut Growth,
    pub vault: &'a Arc<Vault>,
}

impl Loader<'_> {
    pub fn map(&mut self, pairs: Pairs) -> Map {
        pairs.into_iter().map(|(key, value)| self.entry(key.load(self.vault), value)).collect()
    }

    pub fn value(&mut self, stored: Stored) -> Value {
        match stored {
            Stored::List(items) => items.into_iter().map(|item| self.value(item)).collect(),
            Stored::Map(pairs) => self.map(pairs).into(),
            other => other.load(self.vault),
        }
    }

    fn entry(&mut self, key: Value, stored: Stored) -> (Value, Value) {
        let (name, head, tail, middle) = match (key.as_text(), stored) {
            (Some(name), Stored::Large(head, tail, middle)) => (name.clone(), head, tail, *middle),
            (_, other) => return (key, self.value(other)),
        };
        let value = match (self.growth.0.remove(&name), self.value(middle)) {
            (Some(Value::List(old)), Value::List(middle)) => {
                between(old.iter(), head, middle.iter(), tail).cloned().collect()
            }
            (Some(Value::Map(old)), Value::Map(middle)) => {
                let pairs = between(old.iter(), head, middle.iter(), tail);
                pairs.map(|(key, value)| (key.clone(), value.clone())).collect::<Map>().into()
            }
            (Some(Value::Str(old)), Value::Str(middle)) => {
                let ends = [old.get(..head), old.get(old.len().saturating_sub(tail)..)];
                let text = ends.map(Option::unwrap_or_default).join(&middle);
                Text::from(text).with_trust(middle.trust()).into()
            }
            (_, whole) => whole,
        };
        self.growth.0.insert(name, value.clone());
        (key, value)
    }
}

fn is_large(value: &Value) -> bool {
    match value {
        Value::List(items) => items.len() >= MANY_ITEMS,
        Value::Map(map) => map.len() >= MANY_ITEMS,
        Value::Str(text) => text.len() >= MANY_BYTES,
        _ => false,
    }
}

/// How many parts are the same at the start, and how many of the rest at the end.
fn shared_ends<I>(old: I, new: I, is_same: impl Fn(&I::Item, &I::Item) -> bool) -> (usize, usize)
where
    I: DoubleEndedIterator + ExactSizeIterator + Clone,
{
    let head = old.clone().zip(new.clone()).take_while(|(a, b)| is_same(a, b)).count();
    let ends = old.skip(head).rev().zip(new.skip(head).rev());
    (head, ends.take_while(|(a, b)| is_same(a, b)).count())
}

fn between<I>(old: I, head: usize, middle: I, tail: usize) -> impl Iterator<Item = I::Item>
where
    I: ExactSizeIterator + Clone,
{
    let before_tail = old.len().saturating_sub(tail);
    old.clone().take(head).chain(middle).chain(old.skip(before_tail))
}

/// Stricter than `==`, for which `1`, `1.0` and `true` are one value, and trust does not count.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Str(a), Value::Str(b)) => a == b && a.trust() == b.trust(),
        (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
        (Value::List(a), Value::List(b)) => {
            Arc::ptr_eq(a, b)
                || a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_same(a, b))
        }
        (Value::Map(a), Value::Map(b)) => {
            Arc::ptr_eq(a, b)
                || a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_same_pair(&a, &b))
        }
        (Value::Null, Value::Null)
        | (Value::Bool(_), Value::Bool(_))
        | (Value::Int(_), Value::Int(_)) => a == b,
        _ => false,
    }
}

fn is_same_pair(a: &(&Value, &Value), b: &(&Value, &Value)) -> bool {
    is_same(a.0, b.0) && is_same(a.1, b.1)
}

#[cfg(test)]
mod tests {
    use dsl::map;
    use fastrand::Rng;

    use super::*;

    #[test]
    fn values_that_are_edited_anywhere_come_back_whole_and_take_little_room() {
        let mut rng = Rng::with_seed(1);
        let (mut writing, mut reading, vault) = Default::default();
        let (mut items, mut bytes) = (Vec::<Value>::new(), 0);
        for round in 0..400 {
            let parts: [Value; 5] = [1.into(), true.into(), 1.0.into(), "é".into(), "è".into()];
            items.insert(rng.usize(..=items.len()), parts[rng.usize(..5)].clone());
            let text: String = items.iter().map(Value::to_string).collect();
            let keyed: Map = (0..round).map(|key| (key.into(), key.into())).collect();
            let map =
                map! { "all" => map! { "list" => items.clone(), "text" => text, "map" => keyed } };

            let stored = Growth::store(&mut writing, &map);
            bytes += rmp_serde::to_vec(&stored).unwrap().len();
            let loaded = Loader { growth: &mut reading, vault: &vault }.map(stored);
            assert_eq!(format!("{loaded:?}"), format!("{map:?}"));
        }
        assert!(bytes < 400 * 200, "{bytes}");
    }
}
