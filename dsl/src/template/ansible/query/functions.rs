//! The built-in functions of JMESPath.

use std::cmp::Ordering;

use itertools::Itertools;
use jmespath::ast::Ast;
use num_traits::Signed;
use pycompat::codec;
use pycompat::number::parse_float;

use super::{evaluate, is_equal};
use crate::template::formats::{JsonStyle, write_json};
use crate::template::python::{Operator, parse_int};
use crate::template::{Result, python};
use crate::value::{Map, Value};

const NAMES: &str = "abs avg ceil contains ends_with floor join keys length map max max_by merge \
    min min_by not_null reverse sort sort_by starts_with sum to_array to_number to_string type values";
const COMPACT: JsonStyle = JsonStyle { separators: (",", ":"), ..JsonStyle::ONE_LINE };

pub fn call(name: &str, arguments: &[Ast], data: &Value) -> Result<Value> {
    if !NAMES.split(' ').any(|known| known == name) {
        return Err(format!("Unknown function: {name}()").into());
    }
    let result = match (name, arguments) {
        ("map", [Ast::Expref { ast, .. }, list]) => evaluate(list, data)?
            .as_list()
            .map(|items| each(ast, items))
            .transpose()?
            .map(Value::from),
        ("sort_by" | "min_by" | "max_by", [list, Ast::Expref { ast, .. }]) => {
            match evaluate(list, data)?.as_list() {
                Some(items) => by_keys(name.trim_end_matches("_by"), items, &each(ast, items)?),
                None => None,
            }
        }
        _ => {
            let values: Vec<_> =
                arguments.iter().map(|query| evaluate(query, data)).try_collect()?;
            match (name, &values[..]) {
                ("join", [Value::Str(glue), list]) => join(glue, list)?,
                ("to_string", [value]) if value.as_str().is_none() => {
                    Some(write_json(value, &COMPACT)?.into())
                }
                _ => on_values(name, &values),
            }
        }
    };
    Ok(result
        .ok_or_else(|| format!("In function {name}(), invalid number or type of arguments"))?)
}

fn each(query: &Ast, items: &[Value]) -> Result<Vec<Value>> {
    items.iter().map(|item| evaluate(query, item)).collect()
}

fn join(glue: &str, list: &Value) -> Result<Option<Value>> {
    let parts: Option<Vec<_>> =
        list.as_list().and_then(|it| it.iter().map(Value::as_str).collect());
    parts.map(|parts| python::join(&parts, glue).map(Value::from)).transpose()
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        _ if value.is_number() => "number",
        Value::List(_) | Value::Tuple(_) => "array",
        _ if value.is_mapping() => "object",
        Value::Str(_) => "string",
        other => other.type_name(),
    }
}

/// Whether they are all numbers or all strings.
pub fn are_sortable<'a>(values: impl IntoIterator<Item = &'a Value>) -> bool {
    let kinds = values.into_iter().map(type_of).dedup().take(2).collect_vec();
    matches!(kinds[..], [] | ["number" | "string"])
}

/// `sort`, `min` or `max`. Of equal items, the first wins.
fn by_keys(name: &str, items: &[Value], keys: &[Value]) -> Option<Value> {
    let order = |a: &(&Value, _), b: &(&Value, _)| a.0.order(b.0).unwrap_or(Ordering::Equal);
    let pairs = keys.iter().zip(items.iter().cloned());
    are_sortable(keys).then(|| match name {
        "min" => pairs.min_by(order).map(|(_, item)| item).into(),
        "max" => pairs.rev().max_by(order).map(|(_, item)| item).into(),
        _ => pairs.sorted_by(order).map(|(_, item)| item).collect(),
    })
}

fn sum(items: &[Value]) -> Option<Value> {
    let add =
        |total, item: &Value| Operator::Add.apply(&total, item).ok().filter(|_| item.is_number());
    items.iter().try_fold(Value::Int(0), add)
}

/// `None` if the arguments do not suit the function.
fn on_values(name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        (_, [only]) if !matches!(name, "merge" | "not_null") => on_one_value(name, only)?,
        ("contains", [Value::Str(text), Value::Str(part)]) => text.contains(part.as_str()).into(),
        ("contains", [list, wanted]) => list.as_list()?.iter().any(|x| is_equal(x, wanted)).into(),
        ("starts_with", [Value::Str(text), Value::Str(part)]) => text.starts_with(&**part).into(),
        ("ends_with", [Value::Str(text), Value::Str(part)]) => text.ends_with(&**part).into(),

        ("merge", [_, ..]) => {
            let maps: Option<Vec<_>> = arguments.iter().map(Value::entries).collect();
            maps?.into_iter().flat_map(std::sync::Arc::unwrap_or_clone).collect::<Map>().into()
        }
        ("not_null", [_, ..]) => arguments.iter().find(|value| !value.is_null()).cloned().into(),
        _ => return None,
    })
}

fn on_one_value(name: &str, value: &Value) -> Option<Value> {
    Some(match (name, value) {
        ("abs", Value::Int(_) | Value::BigInt(_)) => value.as_integer()?.abs().into(),
        ("abs", Value::Float(number)) => number.abs().into(),
        ("ceil" | "floor", Value::Int(_) | Value::BigInt(_)) | ("to_string", Value::Str(_)) => {
            value.clone()
        }
        ("ceil", Value::Float(number)) => Value::truncated(number.ceil())?,
        ("floor", Value::Float(number)) => Value::truncated(number.floor())?,
        ("sum", _) => sum(value.as_list()?)?,
        ("avg", _) => match value.as_list()? {
            [] => Value::Null,
            items => Operator::Divide.apply(&sum(items)?, &items.len().into()).ok()?,
        },
        ("sort" | "min" | "max", _) => by_keys(name, value.as_list()?, value.as_list()?)?,
        ("keys", _) => value.entries()?.keys().cloned().collect(),
        ("values", _) => value.entries()?.values().cloned().collect(),
        ("length", Value::Str(text)) => codec::code_points(text).count().into(),
        ("length", Value::List(items) | Value::Tuple(items)) => items.len().into(),
        ("length", _) => value.entries()?.len().into(),
        ("reverse", Value::Str(text)) => text.chars().rev().collect::<String>().into(),
        ("reverse", _) => value.as_list()?.iter().rev().cloned().collect(),
        ("to_array", Value::List(_) | Value::Tuple(_)) => value.clone(),
        ("to_array", _) => vec![value.clone()].into(),
        ("to_number", _) if value.is_number() => value.clone(),
        ("to_number", Value::Str(text)) => {
            parse_int(text, 10).unwrap_or_else(|| parse_float(text).into())
        }
        ("to_number", _) => Value::Null,
        ("type", _) => type_of(value).into(),
        _ => return None,
    })
}
