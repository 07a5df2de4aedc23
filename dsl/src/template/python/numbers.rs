//! Reading numbers as Python does, and their few methods.

use pycompat::text::with_plain_digits;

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

/// The text without its underscores, if each stands between two digits.
fn without_separators(text: &str, is_digit: impl Fn(char) -> bool) -> Option<String> {
    let is_well_placed = |(index, _): (usize, &str)| {
        text[..index].ends_with(&is_digit) && text[index + 1..].starts_with(&is_digit)
    };
    text.match_indices('_').all(is_well_placed).then(|| text.replace('_', ""))
}

/// Python's `int(text, base)`.
pub fn parse_int(text: &str, base: u32) -> Option<Value> {
    let text = &with_plain_digits(text.trim());
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let prefix = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => Some(16),
        [b'0', b'o' | b'O', ..] => Some(8),
        [b'0', b'b' | b'B', ..] => Some(2),
        _ => None,
    };
    let (digits, base) = match (prefix, base) {
        (Some(prefix), _) if base == 0 || base == prefix => {
            (unsigned[2..].strip_prefix('_').unwrap_or(&unsigned[2..]), prefix)
        }
        (_, 0) if unsigned.starts_with('0') && !unsigned.trim_matches(['0', '_']).is_empty() => {
            return None;
        }
        (_, 0) => (unsigned, 10),
        (_, 2..=36) => (unsigned, base),
        _ => return None,
    };
    let digits = without_separators(digits, |digit| digit.is_digit(base))?;
    let sign = if text.starts_with('-') { '-' } else { '+' };
    let is_digits = digits.chars().all(|digit| digit.is_digit(base));
    Value::parse_integer(&format!("{sign}{digits}"), base).filter(|_| is_digits)
}

/// Python's `float(text)`.
pub fn parse_float(text: &str) -> Option<f64> {
    without_separators(&with_plain_digits(text.trim()), |digit| digit.is_ascii_digit())?
        .parse()
        .ok()
}

/// Python's `float(value)`.
pub fn to_float(value: &Value) -> Option<f64> {
    value.as_str().map_or(value.as_float(), parse_float)
}
