//! Python's `json`, on serde_json's values.
//!
//! Unlike serde_json it keeps lone surrogates, which stand for bytes that are not UTF-8, integers
//! of any size, `NaN` and the infinities.

mod reader;
#[cfg(test)]
mod tests;
mod writer;

use serde_json::{Number, Value as Json};

use crate::codec::NUMBER_MARK;
pub use reader::{ControlCharacters, parse, parse_bytes, parse_start, parse_with};
pub use writer::{Escape, dumps, push_string, to_string};

/// The spelling of a number that serde_json has no form for.
///
/// Such a number travels as a string behind a mark, which no text from outside can start with. So
/// it crosses every format that holds strings, and is a number again when it is written as JSON.
pub fn wide_number(json: &Json) -> Option<&str> {
    let spelling = json.as_str()?.strip_prefix(NUMBER_MARK)?;
    // It is written without quotes, and a host could have sent anything behind the mark.
    let unsigned = spelling.strip_prefix('-').unwrap_or(spelling);
    let is_digits = !unsigned.is_empty() && unsigned.bytes().all(|byte| byte.is_ascii_digit());
    (is_digits || unsigned == "Infinity" || spelling == "NaN").then_some(spelling)
}

fn widened(spelling: &str) -> Json {
    format!("{NUMBER_MARK}{spelling}").into()
}

/// An integer of any size, from its decimal digits.
pub fn integer(digits: &str) -> Json {
    digits.parse().ok().and_then(Number::from_i128).map_or_else(|| widened(digits), Json::Number)
}

pub fn float(number: f64) -> Json {
    match number {
        f64::INFINITY => widened("Infinity"),
        f64::NEG_INFINITY => widened("-Infinity"),
        _ => Number::from_f64(number).map_or_else(|| widened("NaN"), Json::Number),
    }
}
