//! A range that is too long to be a list. `random` can choose from it, and any other use fails.

use num_bigint::BigInt;

use super::limits;
use crate::value::{Object, Value};

#[derive(Debug)]
pub struct LongRange {
    pub start: BigInt,
    pub stop: BigInt,
    pub step: BigInt,
}

impl Object for LongRange {
    fn type_name(&self) -> &'static str {
        "range"
    }

    fn as_plain(&self) -> Option<Value> {
        limits::check_items(usize::MAX).err().map(Value::from)
    }
}
