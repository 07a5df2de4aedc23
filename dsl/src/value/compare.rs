//! Equality and hashing as in Python, where `True == 1 == 1.0`.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::Equivalent;

use super::Value;

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::List(a), Self::List(b)) | (Self::Tuple(a), Self::Tuple(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            (Self::Date(a), Self::Date(b)) => a == b,
            (Self::DateTime(a), Self::DateTime(b)) => a.since(b).is_some_and(|it| it.micros == 0),
            (Self::Missing(a), Self::Missing(b)) => a == b,
            (Self::Encrypted(a), Self::Encrypted(b)) => a.ciphertext() == b.ciphertext(),
            (Self::View(a), Self::View(b)) => Arc::ptr_eq(a, b),
            (Self::Object(a), Self::Object(b)) => Arc::ptr_eq(a, b) || a.equals(&**b),
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b,
            _ => self.order_numbers(other).is_some_and(Ordering::is_eq),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            // No tag is hashed, so that a `&str` finds the same slot of a map.
            Self::Str(text) => text.hash(state),
            Self::Bool(_) | Self::Int(_) => self.as_int().hash(state),
            Self::BigInt(number) => number.hash(state),
            Self::Float(number) => match Self::truncated(*number) {
                Some(whole) if number.fract() == 0.0 => whole.hash(state),
                _ => number.to_bits().hash(state),
            },
            Self::List(items) | Self::Tuple(items) => items.hash(state),
            // Equal maps may be in different orders, so the entries' hashes are summed.
            Self::Map(map) => {
                let hashes = map.iter().map(|entry| FixedState::default().hash_one(entry));
                hashes.fold(0, u64::wrapping_add).hash(state);
            }
            Self::Date(date) => date.hash(state),
            // Equal times in different zones agree only in this.
            Self::DateTime(time) => time.civil.second().hash(state),
            Self::Object(object) => object.type_name().hash(state),
            Self::Null | Self::Encrypted(_) | Self::View(_) | Self::Missing(_) => {}
        }
    }
}

impl Equivalent<Value> for str {
    fn equivalent(&self, key: &Value) -> bool {
        key.as_str() == Some(self)
    }
}
