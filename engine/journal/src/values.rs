//! Values as the journal holds them. A string keeps its trust, so a host's is never a template.

use std::sync::Arc;

use dsl::template::Error;
use dsl::value::{DateTime, Map, Missing, Text, Trust, Value};
use dsl::vault::Vault;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

pub(super) type Pairs = Vec<(Stored, Stored)>;

/// The variants have one letter on disk, since each value carries its own.
#[derive(Serialize, Deserialize)]
pub(super) enum Stored {
    #[serde(rename = "0")]
    Null,
    #[serde(rename = "b")]
    Bool(bool),
    #[serde(rename = "i")]
    Int(i128),
    /// In decimal digits.
    #[serde(rename = "I")]
    BigInt(String),
    #[serde(rename = "f")]
    Float(f64),
    #[serde(rename = "s")]
    Data(String),
    #[serde(rename = "t")]
    Trusted(String),
    #[serde(rename = "v")]
    VaultText(String),
    #[serde(rename = "l")]
    List(Vec<Stored>),
    #[serde(rename = "m")]
    Map(Pairs),
    #[serde(rename = "d")]
    Date(String),
    /// With its offset in seconds.
    #[serde(rename = "T")]
    DateTime(String, Option<i32>),
    #[serde(rename = "?")]
    Undefined(String),
    #[serde(rename = "!")]
    Broken(String),
    #[serde(rename = "-")]
    Omitted,
    /// How many parts it shares with the start and the end of the last large value under its key,
    /// and what stands between them: see [`super::growth`].
    #[serde(rename = "+")]
    Large(usize, usize, Box<Stored>),
}

fn store_map(map: &Map) -> Pairs {
    map.iter().map(|(key, value)| (Stored::of(key), Stored::of(value))).collect()
}

fn load_map(pairs: Pairs, vault: &Arc<Vault>) -> Map {
    pairs.into_iter().map(|(key, value)| (key.load(vault), value.load(vault))).collect()
}

impl Stored {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Int(number) => Self::Int(*number),
            Value::BigInt(number) => Self::BigInt(number.to_string()),
            Value::Float(number) => Self::Float(*number),
            Value::Str(text) if text.trust() == Trust::User => Self::Trusted(text.to_string()),
            Value::Str(text) => Self::Data(text.to_string()),
            Value::Encrypted(locked) => Self::VaultText(locked.ciphertext().into()),
            Value::List(items) | Value::Tuple(items) => {
                Self::List(items.iter().map(Self::of).collect())
            }
            Value::Map(map) => Self::Map(store_map(map)),
            Value::View(view) => {
                let entry =
                    |key: Text| (Self::of(&(&key).into()), Self::of(&view.get(&key).into()));
                Self::Map(view.keys().into_iter().map(entry).collect())
            }
            Value::Date(date) => Self::Date(date.to_string()),
            Value::DateTime(time) => {
                Self::DateTime(time.civil.to_string(), time.offset.map(|offset| offset.seconds()))
            }
            Value::Object(_) => Self::Data(value.to_string()),
            Value::Missing(missing) => match &**missing {
                Missing::Undefined(why) => Self::Undefined(why.to_string()),
                Missing::Broken(why) => Self::Broken(why.to_string()),
                Missing::Omitted => Self::Omitted,
            },
        }
    }

    pub fn load(self, vault: &Arc<Vault>) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => flag.into(),
            Self::Int(number) => number.into(),
            Self::BigInt(digits) => pycompat::json::integer(&digits).into(),
            Self::Float(number) => number.into(),
            Self::Data(text) => text.into(),
            Self::Trusted(text) => Text::trusted(text).into(),
            Self::VaultText(text) => vault.value(&text),
            Self::List(items) => items.into_iter().map(|item| item.load(vault)).collect(),
            Self::Map(pairs) => load_map(pairs, vault).into(),
            Self::Date(date) => date.parse().map_or_else(|_| date.into(), Value::Date),
            Self::DateTime(time, offset) => {
                let offset = offset.and_then(|seconds| Offset::from_seconds(seconds).ok());
                time.parse().map_or_else(
                    |_| time.into(),
                    |civil| Value::DateTime(Arc::new(DateTime { civil, offset })),
                )
            }
            Self::Undefined(why) => Value::undefined(why),
            Self::Broken(why) => Error::new(why).into(),
            Self::Large(.., middle) => middle.load(vault),
            Self::Omitted => Value::Missing(Arc::new(Missing::Omitted)),
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn any_value(rng: &mut Rng, depth: u8) -> Value {
        let text: String =
            (0..rng.usize(..6)).map(|_| rng.char(..)).chain("{{ a }}".chars()).collect();
        let length = rng.usize(..4);
        match rng.u8(..if depth == 0 { 8 } else { 10 }) {
            0 => Value::Null,
            1 => rng.bool().into(),
            2 => rng.i128(..).into(),
            3 => (rng.f64() * 1e9).into(),
            4 => text.into(),
            5 => Text::trusted(text).into(),
            6 => Value::Date(jiff::civil::date(rng.i16(1..9999), rng.i8(1..13), rng.i8(1..29))),
            7 => Value::undefined(text),
            8 => (0..length).map(|_| any_value(rng, depth - 1)).collect(),
            _ => (0..length)
                .map(|key| (key.into(), any_value(rng, depth - 1)))
                .collect::<Map>()
                .into(),
        }
    }

    #[test]
    fn any_value_comes_back_with_its_trust() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..2000 {
            let value = any_value(&mut rng, 4);
            let bytes = rmp_serde::to_vec(&Stored::of(&value)).unwrap();
            let loaded = rmp_serde::from_slice::<Stored>(&bytes).unwrap().load(&Arc::default());
            assert_eq!(format!("{loaded:?}"), format!("{value:?}"));
            assert_eq!(loaded.needs_rendering(), value.needs_rendering());
        }
    }
}
