//! JSON and YAML, byte for byte as Python writes them.

mod json;
mod yaml;

pub use json::{JsonStyle, write_json};
pub(super) use yaml::{VaultBehavior, YamlLayout};
pub use yaml::{YamlStyle, write_yaml};

use super::Result;
use crate::value::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyOrder {
    Kept,
    Sorted,
    /// Numbers by size, before JSON makes strings of them.
    SortedByValue,
}

/// None of the strings is trusted.
pub fn read_json(text: &str) -> Result<Value> {
    Ok(pycompat::json::parse(text)?.into())
}

/// Keys of mixed types are left in the order they have.
fn has_sortable_keys(map: &Map) -> bool {
    let comparable = |(a, b): (&Value, &Value)| a.as_list().is_none() && a.order(b).is_ok();
    map.keys().zip(map.keys().skip(1)).all(comparable)
}
