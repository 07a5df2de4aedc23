//! Bounds the memory of a render, and keeps what it builds shallow enough to walk and to drop.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Weak};

use super::live::is_container;
use super::{Result, limits, session};
use crate::value::{Map, Value};

/// A smaller value is paid for in steps, as if it were never freed.
const WATCHED_BYTES: usize = 4096;
const BYTES_PER_STEP: usize = 16;
/// An object that is kept, with the stack that it takes to drop a chain of them.
const STEPS_PER_OBJECT: usize = 48;
/// What any allocation costs beyond its content.
const OVERHEAD: usize = 48;

/// The large values of a render that may still be in use.
#[derive(Default)]
pub struct Ledger {
    entries: Vec<(Watched, usize)>,
    bytes: usize,
    /// The bytes that were in use at the last count.
    counted: usize,
}

enum Watched {
    Text(Weak<str>),
    Items(Weak<Vec<Value>>),
    Map(Weak<Map>),
}

impl Watched {
    fn is_in_use(&self) -> bool {
        0 < match self {
            Self::Text(text) => text.strong_count(),
            Self::Items(items) => items.strong_count(),
            Self::Map(map) => map.strong_count(),
        }
    }
}

impl Ledger {
    /// Gives the bytes that are in use, at most.
    fn enter(&mut self, watched: Watched, bytes: usize) -> usize {
        self.entries.push((watched, bytes));
        self.bytes += bytes;
        if self.bytes > self.counted + (32 << 20) {
            self.entries.retain(|(watched, _)| watched.is_in_use());
            self.bytes = self.entries.iter().map(|(_, bytes)| bytes).sum();
            self.counted = self.bytes;
        }
        self.counted
    }
}

/// Charges for a value that was just built.
pub fn account(value: Value) -> Result<Value> {
    let bytes = new_bytes(&value, 0);
    if bytes < WATCHED_BYTES {
        return session::spend(bytes / BYTES_PER_STEP).map(|()| value);
    }
    session::spend(bytes / (16 * BYTES_PER_STEP))?;
    let watched = match &value {
        Value::Str(text) => {
            limits::check_text(text.len())?;
            Watched::Text(Arc::downgrade(text.shared()))
        }
        Value::List(items) | Value::Tuple(items) => Watched::Items(Arc::downgrade(items)),
        Value::Map(map) => Watched::Map(Arc::downgrade(map)),
        _ => return Ok(value),
    };
    if session::with_ledger(|ledger| ledger.enter(watched, bytes)) > Some(limits::MAX_MEMORY) {
        let most = limits::MAX_MEMORY >> 20;
        return Err(session::give_up(format!(
            "The template needs more than {most} MiB of memory."
        )));
    }
    Ok(value)
}

/// Charges for more items in a container that exists already.
pub fn account_items(count: usize) -> Result<()> {
    session::spend(count.saturating_mul(2 * size_of::<Value>() / BYTES_PER_STEP))
}

/// Charges for the copy of a list or a map. An empty map takes the room of several items.
pub fn account_container(items: usize) -> Result<()> {
    account_items(items + 4)
}

/// The size of the parts that no other value shares.
fn new_bytes(value: &Value, depth: usize) -> usize {
    let item = |item| size_of::<Value>() + if depth < 4 { new_bytes(item, depth + 1) } else { 0 };
    match value {
        Value::Str(text) if Arc::strong_count(text.shared()) == 1 => OVERHEAD + text.len(),
        Value::BigInt(number) => OVERHEAD + (number.bits() / 8) as usize,
        Value::List(items) | Value::Tuple(items) if Arc::strong_count(items) == 1 => {
            OVERHEAD + items.iter().map(item).sum::<usize>()
        }
        Value::Map(map) if Arc::strong_count(map) == 1 => {
            2 * OVERHEAD + map.iter().map(|(key, value)| item(key) + item(value)).sum::<usize>()
        }
        _ => 0,
    }
}

/// Refuses to keep a value that is nested too deeply. An object ends the count, since each holds
/// its values in a [`Deep`].
pub fn check_depth(value: &Value) -> Result<()> {
    fn check(value: &Value, depth: usize) -> Result<()> {
        let enter = |count| limits::check_nesting(depth).and_then(|()| session::spend(count));
        match value {
            Value::List(items) | Value::Tuple(items) => {
                enter(items.len())?;
                items.iter().try_for_each(|item| check(item, depth + 1))
            }
            Value::Map(map) => {
                enter(map.len())?;
                map.values().try_for_each(|item| check(item, depth + 1))
            }
            _ => Ok(()),
        }
    }
    let is_new = match value {
        Value::Object(object) => Arc::strong_count(object) == 1,
        other => is_container(other),
    };
    session::spend(if is_new { STEPS_PER_OBJECT } else { 0 })?;
    check(value, 1)
}

/// Holds values that may hold objects in turn, without end. Dropping it cannot overflow the stack.
#[derive(Clone, Debug, Default)]
pub struct Deep<T: Default>(pub T);

impl<T: Default> Drop for Deep<T> {
    fn drop(&mut self) {
        limits::with_stack(|| drop(std::mem::take(&mut self.0)));
    }
}

impl<T: Default> Deref for Deep<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Default> DerefMut for Deep<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
