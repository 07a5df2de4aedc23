//! What Python does with values: operators, subscripts, methods and formatting.
//!
//! Everything here takes values as the evaluator holds them, and renders no more of a container
//! than it needs.

mod access;
mod brace_format;
mod containers;
mod dates;
mod integers;
pub mod markup;
mod numbers;
mod operators;
mod percent_format;
mod specification;
mod string_layout;
mod strings;

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::sync::Arc;

use pycompat::codec;

pub use access::{attribute, explain_lack, item, own_attribute, path, position, positions, slice};
pub use containers::{delete_item, dict_arguments, pairs, set_item};
pub use numbers::{BEYOND_FLOATS, parse_int, to_float};
pub use operators::{Comparison, Operator, negate, order};
pub use percent_format::{percent_format, percent_format_or};
pub use string_layout::{capitalize, center, is_lower, is_upper};
pub use strings::{replace, split, strip};

use super::finish::{Stage, entries_of, finish};
use super::live::Live;
use super::objects::Bytes;
use super::{Result, limits, session};
use crate::value::{Map, Text, Trust, Value};

/// The value as one of the plain kinds, or a view. The items of a container are not to be read.
pub fn shape(value: &Value) -> Result<Cow<'_, Value>> {
    Ok(match value.present()? {
        Value::Object(object) => match value.as_object::<Live>() {
            Some(live) => Cow::Owned(live.shape()),
            None => match object.as_plain() {
                Some(plain) => Cow::Owned(plain.present()?.clone()),
                None => Cow::Borrowed(value),
            },
        },
        Value::Encrypted(secret) => Cow::Owned(secret.decrypt()?.into()),
        _ => Cow::Borrowed(value),
    })
}

/// The value as one of the plain kinds, with items that can be read.
fn contents(value: &Value) -> Result<Cow<'_, Value>> {
    match (value, value.as_object::<Live>()) {
        (_, Some(live)) => Ok(Cow::Owned(live.contents())),
        (Value::View(view), _) => Ok(Cow::Owned(entries_of(&**view).into())),
        _ => shape(value),
    }
}

pub fn truth(value: &Value) -> Result<bool> {
    match value {
        Value::Encrypted(_) => Ok(shape(value)?.is_truthy()),
        _ => Ok(value.present()?.is_truthy()),
    }
}

pub fn length(value: &Value) -> Result<usize> {
    if let Some(Bytes(bytes)) = value.as_object() {
        return Ok(bytes.len());
    }
    match &*shape(value)? {
        Value::Str(text) => {
            session::spend(text.len() / 256).map(|()| codec::code_points(text).count())
        }
        Value::List(items) | Value::Tuple(items) => Ok(items.len()),
        Value::Map(map) => Ok(map.len()),
        Value::View(view) => Ok(view.keys().len()),
        other => Err(format!("object of type '{}' has no len()", other.type_name()).into()),
    }
}

/// The items that a `for` loop would see: a list's items, a map's keys, a string's characters.
pub fn iterate(value: &Value) -> Result<Arc<Vec<Value>>> {
    let list = value.as_object::<Live>().filter(|_| value.type_name() == "list");
    let items = match &*list.map_or_else(|| shape(value), |list| Ok(Cow::Owned(list.open())))? {
        Value::List(items) | Value::Tuple(items) => items.clone(),
        Value::Map(map) => Arc::new(map.keys().cloned().collect()),
        Value::View(view) => Arc::new(view.keys().into_iter().map(Value::from).collect()),
        Value::Str(text) => {
            limits::check_items(text.chars().count())?;
            Arc::new(text.chars().map(|character| character.to_string().into()).collect())
        }
        other => return Err(format!("'{}' object is not iterable", other.type_name()).into()),
    };
    session::spend(items.len())?;
    Ok(items)
}

/// The entries of a map or a view.
pub fn entries(value: &Value) -> Result<Arc<Map>> {
    let opened = value.as_object::<Live>().map(Live::open);
    match contents(opened.as_ref().unwrap_or(value))?.into_owned() {
        Value::Map(map) => session::spend(map.len()).map(|()| map),
        other => Err(format!("'{}' object is not a mapping", other.type_name()).into()),
    }
}

/// The value as a key of a map.
pub fn key(value: &Value) -> Result<Value> {
    match value.type_name() {
        name @ ("list" | "dict") => Err(format!("unhashable type: '{name}'").into()),
        _ => finish(value, Stage::Data),
    }
}

/// Python's `str(value)`.
pub fn text(value: &Value) -> Result<Text> {
    struct Bounded(String);
    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push_str(text);
            limits::check_text(self.0.len()).map_err(|_| fmt::Error)
        }
    }
    match finish(value, Stage::Data)? {
        Value::Str(text) => Ok(text),
        other => {
            let mut text = Bounded(String::new());
            let written = write!(text, "{other}").map_or(usize::MAX, |()| text.0.len());
            limits::check_text(written).map(|()| text.0.into())
        }
    }
}

/// Whether a plain value holds no text but the user's own.
pub fn is_users_own(value: &Value) -> bool {
    match value {
        Value::Str(text) => text.trust() == Trust::User,
        Value::List(items) | Value::Tuple(items) => items.iter().all(is_users_own),
        Value::Map(map) => map.iter().all(|(key, item)| is_users_own(key) && is_users_own(item)),
        Value::Null | Value::Bool(_) => true,
        other => other.is_number(),
    }
}

/// Text that was put together from `sources`, and so is the user's own if they all are.
pub fn made_from<'a>(sources: impl IntoIterator<Item = &'a Value>, text: impl Into<Text>) -> Value {
    let text = text.into();
    if sources.into_iter().all(is_users_own) { text.trusted_if_inert() } else { text }.into()
}

/// A count or a width, where less than none is none.
pub fn size(number: i128) -> usize {
    usize::try_from(number.max(0)).unwrap_or(usize::MAX)
}

pub fn repeat(text: &str, times: usize) -> Result<String> {
    limits::check_text(text.len().saturating_mul(times))?;
    Ok(text.repeat(times))
}

pub fn tuple(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    Value::Tuple(Arc::new(items.into_iter().map(Into::into).collect()))
}

/// Python's `separator.join(parts)`.
pub fn join(parts: &[impl AsRef<str>], separator: &str) -> Result<String> {
    let length = |part: &dyn AsRef<str>| part.as_ref().len() + separator.len();
    limits::check_text(parts.iter().fold(0, |sum: usize, part| sum.saturating_add(length(part))))?;
    Ok(parts.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(separator))
}

/// Sorts `items` by `keys`, one for each. Equal items keep their order, also in reverse.
pub fn sorted(items: &[Value], keys: &[Value], reverse: bool) -> Result<Vec<Value>> {
    session::spend(keys.len().saturating_mul(keys.len().max(1).ilog2() as usize) / 4)?;
    let mut pairs: Vec<(&Value, &Value)> = keys.iter().zip(items).collect();
    // Keys of several types have no total order, which the standard sort may answer with a panic.
    merge_sort(&mut pairs, &mut |(a, _), (b, _)| {
        let (a, b) = if reverse { (b, a) } else { (a, b) };
        Ok(a == b || order(a, "<", b)?.is_le())
    })?;
    Ok(pairs.into_iter().map(|(_, item)| item.clone()).collect())
}

fn merge_sort<T: Copy>(
    items: &mut [T],
    is_in_order: &mut impl FnMut(T, T) -> Result<bool>,
) -> Result<()> {
    let middle = items.len() / 2;
    if middle == 0 {
        return Ok(());
    }
    merge_sort(&mut items[..middle], is_in_order)?;
    merge_sort(&mut items[middle..], is_in_order)?;
    if is_in_order(items[middle - 1], items[middle])? {
        return Ok(());
    }
    let left = items[..middle].to_vec();
    let (mut from_left, mut from_right) = (0, middle);
    while from_left < middle {
        let slot = from_left + from_right - middle;
        if from_right == items.len() || is_in_order(left[from_left], items[from_right])? {
            (items[slot], from_left) = (left[from_left], from_left + 1);
        } else {
            (items[slot], from_right) = (items[from_right], from_right + 1);
        }
    }
    Ok(())
}
