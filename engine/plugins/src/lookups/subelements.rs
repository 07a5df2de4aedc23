//! The `subelements` lookup. Unlike the filter, it takes the list out of the record that held it.

use std::sync::Arc;

use dsl::template::{Error, Result, limits};
use dsl::value::{Map, Value};

use super::request::{Request, pair};

#[derive(Clone, Copy, PartialEq, Eq)]
enum OnMissing {
    Fail,
    Skip,
}

pub fn subelements(request: &Request) -> Result<Vec<Value>> {
    let (records, path, on_missing) = match request.terms {
        [records, path] => (records, path, OnMissing::Fail),
        [records, path, flags] => (records, path, read_flags(flags)?),
        _ => return Err(misuse("and got another number")),
    };
    let (records, path): (Vec<&Value>, _) = match (records, path.as_str()) {
        (Value::Map(map), Some(_)) if is_skipped(map) => return Ok(Vec::new()),
        (Value::Map(map), Some(path)) => (map.values().collect(), path),
        (other, Some(path)) => (other.spread().iter().collect(), path),
        _ => {
            return Err(misuse("first a dict or a list, second a string pointing to the subkey"));
        }
    };
    let mut pairs = Vec::new();
    for record in records {
        let Value::Map(mut record) = record.clone() else {
            return Err(format!("subelements lookup expects a dictionary, got '{record}'").into());
        };
        if is_skipped(&record) {
            continue;
        }
        let children = take_children(&mut record, path, on_missing)?;
        limits::check_items(pairs.len() + children.len())?;
        pairs.extend(children.iter().map(|child| pair(record.clone().into(), child.clone())));
    }
    Ok(pairs)
}

fn misuse(detail: &str) -> Error {
    format!("subelements lookup expects a list of two or three items, {detail}").into()
}

fn read_flags(flags: &Value) -> Result<OnMissing> {
    let flags = (flags.as_map())
        .ok_or_else(|| misuse("the optional third item must be a dict with flags skip_missing"))?;
    let skips = flags.get("skip_missing").and_then(Value::to_flag) == Some(true);
    Ok(if skips { OnMissing::Skip } else { OnMissing::Fail })
}

/// The registered result of a task that did not run.
fn is_skipped(record: &Map) -> bool {
    record.get("skipped").is_some_and(Value::is_truthy)
}

fn take_children(
    record: &mut Arc<Map>,
    path: &str,
    on_missing: OnMissing,
) -> Result<Arc<Vec<Value>>> {
    let (mut holder, mut keys) = (Arc::make_mut(record), path.split('.').peekable());
    while let Some(key) = keys.next() {
        let is_last = keys.peek().is_none();
        let fault = match holder.get(key).map(Value::present).transpose()? {
            Some(Value::List(children)) if is_last => {
                let children = children.clone();
                holder.shift_remove(key);
                return Ok(children);
            }
            Some(other) if is_last => {
                return Err(format!("the key {key} should point to a list, got '{other}'").into());
            }
            Some(Value::Map(_)) => {
                let Some(Value::Map(inner)) = holder.get_mut(key) else { break };
                holder = Arc::make_mut(inner);
                continue;
            }
            Some(other) => format!("the key {key} should point to a dictionary, got '{other}'"),
            None => {
                let holder = Value::from(holder.clone());
                format!("could not find '{key}' key in iterated item '{holder}'")
            }
        };
        if on_missing == OnMissing::Fail {
            return Err(fault.into());
        }
    }
    Ok(Arc::default())
}
