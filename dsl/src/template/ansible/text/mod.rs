//! Filters and tests over strings.

pub mod comment;
pub mod encodings;
pub mod paths;
pub mod regex;
pub mod urls;
pub mod words;

use std::borrow::Cow;

use crate::value::Value;

/// Python's `str(value)`, without a copy of what is a string already.
fn text_of(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}
