//! `pprint`, which lays values out as Python's module of that name does.

use pycompat::repr;
use pycompat::text::{is_space, splitlines_with_ends};

use crate::template::{Call, Result, limits, python};
use crate::value::{Map, Value};

const WIDTH: usize = 80;

pub fn pprint(call: &Call) -> Result<Value> {
    call.arguments([])?;
    let flat = python::text(call.input)?;
    let is_container = matches!(call.input, Value::List(_) | Value::Map(_));
    if is_container && !call.renderer.release().pprint_lays_out_containers {
        return Ok(flat.into());
    }
    let mut text = String::new();
    write(&mut text, &with_sorted_keys(call.input), 0, 0)?;
    Ok(text.into())
}

fn with_sorted_keys(value: &Value) -> Value {
    limits::with_stack(|| match value {
        Value::List(items) => items.iter().map(with_sorted_keys).collect(),
        Value::Tuple(items) => python::tuple(items.iter().map(with_sorted_keys)),
        Value::Map(map) => {
            let keys: Vec<Value> = map.keys().cloned().collect();
            let keys = python::sorted(&keys, &keys, false).unwrap_or(keys);
            let entry = |key: Value| map.get(&key).map(|item| (key, with_sorted_keys(item)));
            keys.into_iter().filter_map(entry).collect::<Map>().into()
        }
        other => other.clone(),
    })
}

/// `allowance` is the room that must be left at the end of the last line.
fn write(out: &mut String, value: &Value, indent: usize, allowance: usize) -> Result<()> {
    let flat = value.repr().to_string();
    limits::check_text(out.len())?;
    match value {
        _ if indent + flat.chars().count() + allowance <= WIDTH => out.push_str(&flat),
        Value::List(items) => {
            write_items(out, ["[", "]"], items.iter().map(|it| (None, it)), indent, allowance)?;
        }
        Value::Tuple(items) => {
            let end = if items.len() == 1 { ",)" } else { ")" };
            write_items(out, ["(", end], items.iter().map(|it| (None, it)), indent, allowance)?;
        }
        Value::Map(map) => {
            let entries = map.iter().map(|(key, item)| (Some(key), item));
            write_items(out, ["{", "}"], entries, indent, allowance)?;
        }
        Value::Str(text) if !text.is_empty() => write_text(out, text, indent, allowance),
        _ => out.push_str(&flat),
    }
    Ok(())
}

fn write_items<'a>(
    out: &mut String,
    [start, end]: [&str; 2],
    entries: impl ExactSizeIterator<Item = (Option<&'a Value>, &'a Value)>,
    indent: usize,
    allowance: usize,
) -> Result<()> {
    let count = entries.len();
    out.push_str(start);
    for (index, (key, item)) in entries.enumerate() {
        if index > 0 {
            out.extend([",\n", &" ".repeat(indent + 1)]);
        }
        let label = key.map(|key| format!("{}: ", key.repr())).unwrap_or_default();
        out.push_str(&label);
        let allowance = if index + 1 == count { allowance + end.len() } else { 1 };
        limits::with_stack(|| write(out, item, indent + 1 + label.chars().count(), allowance))?;
    }
    out.push_str(end);
    Ok(())
}

/// A long string becomes adjacent literals, in parentheses if nothing else is around them.
fn write_text(out: &mut String, text: &str, indent: usize, allowance: usize) {
    let parentheses = usize::from(indent == 0);
    let (indent, allowance) = (indent + parentheses, allowance + parentheses);
    let (mut chunks, mut unread): (Vec<String>, _) = (Vec::new(), text.len());
    for line in splitlines_with_ends(text) {
        let mut chunk = String::new();
        for word in words_with_blanks(line) {
            unread -= word.len();
            let reserved = indent + if unread == 0 { allowance } else { 0 };
            let length = repr::string(&[&chunk, word].concat()).chars().count();
            if reserved + length > WIDTH && !chunk.is_empty() {
                chunks.push(repr::string(&std::mem::take(&mut chunk)));
            }
            chunk.push_str(word);
        }
        chunks.push(repr::string(&chunk));
    }
    let [start, end] = if parentheses == 1 && chunks.len() > 1 { ["(", ")"] } else { ["", ""] };
    out.extend([start, &chunks.join(&format!("\n{}", " ".repeat(indent))), end]);
}

fn words_with_blanks(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let after = rest.trim_start_matches(|it| !is_space(it)).trim_start_matches(is_space);
        let word;
        (word, rest) = rest.split_at(rest.len() - after.len());
        Some(word).filter(|word| !word.is_empty())
    })
}
