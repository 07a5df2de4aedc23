//! Values to MessagePack and back, within limits that a hostile peer cannot push.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserializer, Serialize};
use serde_bytes::ByteBuf;

/// The most that a request or an answer may take up: both of a command's outputs, and a bit.
pub const MAX_BYTES: usize = (2 * 256 + 16) << 20;
/// One byte on the wire can become a hundred in memory, so values are counted as well.
const MAX_VALUES: usize = 4_000_000;
const MAX_DEPTH: usize = 200;

pub fn encode(value: &impl Serialize) -> Result<ByteBuf, String> {
    let bytes = rmp_serde::to_vec_named(value).map_err(|error| error.to_string())?;
    if bytes.len() > MAX_BYTES {
        return Err(format!("it takes {} bytes, over the limit of {MAX_BYTES}", bytes.len()));
    }
    Ok(ByteBuf::from(bytes))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let reader = || {
        let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
        reader.set_max_depth(MAX_DEPTH);
        reader
    };
    if bytes.len() > MAX_VALUES {
        let left = Cell::new(MAX_VALUES);
        Counter(&left).deserialize(&mut reader()).map_err(|error| error.to_string())?;
    }
    // serde quotes the value that it did not expect, which may be a secret.
    T::deserialize(&mut reader()).map_err(|error| match error {
        rmp_serde::decode::Error::Syntax(_) => "it has the wrong shape".into(),
        other => other.to_string(),
    })
}

/// Walks a value without building it, and fails once it has seen too many parts.
#[derive(Clone, Copy)]
struct Counter<'a>(&'a Cell<usize>);

impl<'de> DeserializeSeed<'de> for Counter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        let too_many = || de::Error::custom(format!("it holds over {MAX_VALUES} values"));
        self.0.set(self.0.get().checked_sub(1).ok_or_else(too_many)?);
        reader.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident($($scalar:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $scalar)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Counter<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("plain data")
    }

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));
    accept!(visit_str(&str), visit_bytes(&[u8]));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value as Json;

    use super::{MAX_VALUES, decode};

    #[test]
    fn deep_nesting_is_refused() {
        let one_item_lists = vec![0x91; 100_000];
        assert_eq!(decode::<Json>(&one_item_lists).unwrap_err(), "depth limit exceeded");
    }

    #[test]
    fn a_flood_of_tiny_values_is_refused() {
        let count = MAX_VALUES + 1;
        let nulls = [&[0xdd][..], &(count as u32).to_be_bytes(), &vec![0xc0; count]].concat();
        assert_eq!(decode::<Json>(&nulls).unwrap_err(), "it holds over 4000000 values");
    }
}
