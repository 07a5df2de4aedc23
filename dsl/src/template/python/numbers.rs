//! Reading numbers as Python does, and their few methods.

use pycompat::number::{int_digits, parse_float};

use crate::template::{Function, Result};
use crate::value::Value;

pub const BEYOND_FLOATS: &str = "int too large to convert to float";

pub const INT_METHODS: &[Function] = &[
    Function::new("bit_length", |call| Ok(call.subject().integer()?.bits().into())),
    Function::new("bit_count", |call| {
        Ok(call.subject().integer()?.magnitude().count_ones().into())
    }),
];

pub const FLOAT_METHODS: &[Function] = &[Function::new("is_integer", |call| -> Result<Value> {
    Ok((call.subject().float()?.fract() == 0.0).into())
})];

/// Python's `int(text, base)`.
pub fn parse_int(text: &str, base: u32) -> Option<Value> {
    int_digits(text, base).and_then(|(digits, radix)| Value::parse_integer(&digits, radix))
}

/// Python's `float(value)`.
pub fn to_float(value: &Value) -> Option<f64> {
    value.as_str().map_or(value.as_float(), parse_float)
}
