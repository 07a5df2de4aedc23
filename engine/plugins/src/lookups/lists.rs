//! The lookups that only rearrange their terms.

use std::sync::Arc;

use dsl::map;
use dsl::template::ansible::Random;
use dsl::template::{Outside, Recorder, Result, iterate, limits};
use dsl::value::Value;

use super::request::{Request, pair};

pub fn list(request: &Request) -> Result<Vec<Value>> {
    Ok(request.terms.to_vec())
}

pub fn items(request: &Request) -> Result<Vec<Value>> {
    flatten_once(request.terms)
}

pub fn indexed_items(request: &Request) -> Result<Vec<Value>> {
    let numbered = |(index, item): (usize, Value)| pair(index.into(), item);
    Ok(items(request)?.into_iter().enumerate().map(numbered).collect())
}

pub fn dict(request: &Request) -> Result<Vec<Value>> {
    let mut entries = Vec::new();
    for term in request.terms {
        let map = term.as_map().ok_or_else(|| {
            format!("with_dict expects a dictionary, and this is a '{}'", term.type_name())
        })?;
        for (key, value) in map {
            entries.push(map! { "key" => key.clone(), "value" => value.clone() }.into());
        }
    }
    Ok(entries)
}

pub fn random_choice(request: &Request) -> Result<Vec<Value>> {
    if request.terms.is_empty() {
        return Ok(Vec::new());
    }
    Recorder::note_outside(Outside::Chance);
    Ok(vec![Random::new(None)?.choice(request.terms)?.clone()])
}

pub fn flattened(request: &Request) -> Result<Vec<Value>> {
    let (mut flat, mut waiting) = (Vec::new(), Vec::from_iter(request.terms.iter().rev()));
    while let Some(item) = waiting.pop() {
        match item.as_list() {
            Some(inner) => waiting.extend(inner.iter().rev()),
            None if matches!(item.as_str(), Some("None" | "null")) => {}
            None => flat.push(item.clone()),
        }
        limits::check_items(flat.len())?;
    }
    Ok(flat)
}

/// A row loses a level of nesting with each column that joins it, and one more at the end.
pub fn nested(request: &Request) -> Result<Vec<Value>> {
    let columns = columns(request)?;
    let (first, others) = (columns.split_first())
        .ok_or("with_nested requires at least one element in the nested list")?;
    let mut rows = first.to_vec();
    for column in others {
        rows = extend_rows(&rows, column)?;
    }
    rows.iter().map(|row| Ok(flatten_once(row.spread())?.into())).collect()
}

pub fn cartesian(request: &Request) -> Result<Vec<Value>> {
    if request.terms.is_empty() {
        return Err("with_cartesian requires at least one element in each list".into());
    }
    let no_columns = vec![Value::from(Vec::new())];
    request.terms.iter().try_fold(no_columns, |rows, term| extend_rows(&rows, &as_column(term)))
}

pub fn together(request: &Request) -> Result<Vec<Value>> {
    let columns = columns(request)?;
    let longest = columns.iter().map(|column| column.len()).max();
    let longest = longest.ok_or("with_together requires at least one element in each list")?;
    limits::check_items(longest.saturating_mul(columns.len()))?;
    let row = |index| {
        let cells = columns.iter().map(|column| column.get(index).unwrap_or(&Value::Null));
        cells.flat_map(Value::spread).cloned().collect()
    };
    Ok((0..longest).map(row).collect())
}

/// Every row, followed by every cell.
fn extend_rows(rows: &[Value], column: &[Value]) -> Result<Vec<Value>> {
    let cells =
        |items: &[Value]| items.iter().map(|item| item.spread().len().max(1)).sum::<usize>();
    let (old, new) = (cells(rows), cells(column));
    let total = old.saturating_mul(column.len()).saturating_add(new.saturating_mul(rows.len()));
    limits::check_items(total)?;
    let joined = |(row, cell): (&Value, &Value)| [row.spread(), cell.spread()].concat().into();
    Ok(itertools::iproduct!(rows, column).map(joined).collect())
}

fn flatten_once(items: &[Value]) -> Result<Vec<Value>> {
    limits::check_items(items.iter().map(|item| item.spread().len()).sum())?;
    Ok(items.iter().flat_map(Value::spread).cloned().collect())
}

fn columns(request: &Request) -> Result<Vec<Arc<Vec<Value>>>> {
    let column = |term: &Value| match term {
        Value::Str(_) if request.renderer.release().lookups_iterate_strings => iterate(term),
        _ => Ok(as_column(term)),
    };
    request.terms.iter().map(column).collect()
}

fn as_column(term: &Value) -> Arc<Vec<Value>> {
    let items = term.as_str().is_none().then(|| iterate(term).ok()).flatten();
    items.unwrap_or_else(|| Arc::new(vec![term.clone()]))
}
