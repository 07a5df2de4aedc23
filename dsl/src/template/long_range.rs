//! A range that is too long to be a list. `random` can choose from it, and any other use fails.

use super::limits;
use crate::value::{Object, Value};

#[derive(Debug)]
pub struct LongRange {
    pub start: i128,
    pub stop: i128,
    pub step: i128,
}

impl Object for LongRange {
    fn type_name(&self) -> &'static str {
        "range"
    }

    fn as_plain(&self) -> Option<Value> {
        limits::check_items(usize::MAX).err().map(Value::from)
    }
}
