//! The filters that pick items out of a collection, or go through it.

use std::sync::Arc;

use super::{Attribute, lazy};
use crate::template::dispatch::{Arguments, Callee, Kind};
use crate::template::finish::{Stage, finish};
use crate::template::memory::Deep;
use crate::template::objects::Blank;
use crate::template::python::{self, Operator, iterate};
use crate::template::{Accepts, Call, Function, Result, limits, memory};
use crate::value::Value;

pub const FILTERS: &[Function] = &[
    Function::new("default", default).accepting(Accepts::Anything),
    Function::new("d", default).accepting(Accepts::Anything),
    lazy("length", length),
    lazy("count", length),
    lazy("list", |call| call.arguments([]).and_then(|[]| iterate(call.input)).map(Value::List)),
    lazy("first", |call| end(call, 0, "first")),
    lazy("last", |call| end(call, -1, "last")),
    lazy("reverse", reverse),
    lazy("items", |call| Ok(python::pairs(&*python::entries(call.input)?))),
    lazy("attr", attr),
    Function::new("map", map).accepting(Accepts::Anything),
    lazy("select", |call| filtered(call, Subject::Item, true)),
    lazy("reject", |call| filtered(call, Subject::Item, false)),
    lazy("selectattr", |call| filtered(call, Subject::Attribute, true)),
    lazy("rejectattr", |call| filtered(call, Subject::Attribute, false)),
    lazy("join", join),
    lazy("sum", sum),
    lazy("batch", batch),
    lazy("slice", slice),
];

fn default(call: &Call) -> Result<Value> {
    let [default, if_false] = call.arguments(["default_value", "boolean"])?;
    let is_false = || call.input.present().is_ok() && python::truth(call.input) == Ok(false);
    Ok(match call.input.as_object::<Blank>() {
        _ if call.input.is_undefined() || if_false.flag_or(false) && is_false() => default.or(""),
        Some(_) if call.renderer.release().default_replaces_blank => default.or(""),
        Some(Blank { fallback }) if fallback.is_none() => {
            Value::object(Blank { fallback: Deep(Some(default.or(""))) })
        }
        _ => call.input.clone(),
    })
}

fn length(call: &Call) -> Result<Value> {
    call.arguments([])?;
    python::length(call.input).map(Value::from)
}

fn end(call: &Call, index: i32, which: &str) -> Result<Value> {
    call.arguments([])?;
    let sequence = match call.input.type_name() {
        "list" | "str" => call.input.clone(),
        _ => Value::List(iterate(call.input)?),
    };
    match python::truth(&sequence)? {
        true => python::item(&sequence, &index.into(), call.renderer.release()),
        false => Ok(Value::undefined(format!("No {which} item, sequence was empty."))),
    }
}

fn reverse(call: &Call) -> Result<Value> {
    call.arguments([])?;
    Ok(match python::shape(call.input)?.as_str() {
        Some(text) => text.chars().rev().collect::<String>().into(),
        None => iterate(call.input)?.iter().rev().cloned().collect(),
    })
}

fn attr(call: &Call) -> Result<Value> {
    let name = call.arguments(["name"])?[0].str()?;
    let (class, release) = (call.input.type_name(), call.renderer.release());
    let lack = || Value::undefined(python::explain_lack(class, &name.into(), release));
    Ok(python::own_attribute(call.input, name).unwrap_or_else(lack))
}

/// `map` and `select` take anything false for an empty list.
fn items_if_any(call: &Call) -> Result<Arc<Vec<Value>>> {
    if python::truth(call.input)? { iterate(call.input) } else { Ok(Arc::default()) }
}

/// The filter or test that the arguments name, and the arguments that are left for it.
fn delegate(call: &Call, kind: Kind, position: usize) -> Result<Option<(Callee, Arguments)>> {
    let Some((name, rest)) = call.positional.get(position..).and_then(<[Value]>::split_first)
    else {
        return Ok(None);
    };
    let arguments = Arguments { positional: rest.to_vec(), named: call.named.clone() };
    Ok(Some((Callee::new(kind, python::text(name)?), arguments)))
}

fn map(call: &Call) -> Result<Value> {
    if call.input.present().is_err() {
        return Ok(call.input.clone());
    }
    let items = items_if_any(call)?;
    if items.is_empty() {
        return Ok(Value::List(items));
    }
    if let Some((filter, arguments)) = delegate(call, Kind::Filter, 0)? {
        let filter = filter.bind(arguments, call.renderer)?;
        return items.iter().map(|item| filter.apply(item)).collect();
    }
    let [attribute, default] = call.arguments(["attribute", "default"])?;
    let attribute =
        Attribute::new(call, Some(attribute.value.ok_or("map requires a filter argument")?))?;
    items.iter().map(|item| attribute.of_or(item, default.given())).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Item,
    Attribute,
}

fn filtered(call: &Call, subject: Subject, wanted: bool) -> Result<Value> {
    let items = items_if_any(call)?;
    if items.is_empty() {
        return Ok(Value::List(items));
    }
    let attribute = match subject {
        Subject::Item => None,
        Subject::Attribute => {
            Some(call.positional.first().ok_or("Missing parameter for attribute name")?)
        }
    };
    let (test, arguments) = delegate(call, Kind::Test, attribute.iter().len())?.unzip();
    let test = test.as_ref().zip(arguments).map(|(test, with)| test.bind(with, call.renderer));
    let (attribute, test) = (Attribute::new(call, attribute)?, test.transpose()?);
    let mut kept = Vec::new();
    for item in items.iter() {
        let part = attribute.of(item)?;
        let verdict = test.as_ref().map(|test| test.apply(&part)).transpose()?;
        kept.extend((python::truth(&verdict.unwrap_or(part))? == wanted).then(|| item.clone()));
    }
    Ok(kept.into())
}

fn join(call: &Call) -> Result<Value> {
    let [separator, attribute] = call.arguments(["d", "attribute"])?;
    let (separator, attribute) = (separator.value, Attribute::new(call, attribute.given())?);
    let items = iterate(call.input)?;
    let parts = items.iter().map(|item| finish(&attribute.of(item)?, Stage::Data));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    let texts =
        parts.iter().map(|part| python::text(&memory::account(python::text(part)?.into())?));
    let between = separator.map(python::text).transpose()?.unwrap_or_default();
    let text = python::join(&texts.collect::<Result<Vec<_>>>()?, &between)?;
    Ok(python::made_from(parts.iter().chain(separator), text))
}

fn sum(call: &Call) -> Result<Value> {
    let [attribute, start] = call.arguments(["attribute", "start"])?;
    let (attribute, start) = (Attribute::new(call, attribute.given())?, start.or(0));
    let items = iterate(call.input)?;
    let parts = items.iter().map(|item| attribute.of(item));
    match start.type_name() {
        "str" => Err("sum() can't sum strings [use ''.join(seq) instead]".into()),
        // Adding them one by one would copy the first items again and again.
        "list" => {
            let mut all = iterate(&start)?.to_vec();
            for part in parts {
                let part = Operator::Add.apply(&Vec::new().into(), &part?)?;
                all.extend_from_slice(&iterate(&part)?);
                limits::check_items(all.len())?;
            }
            Ok(all.into())
        }
        _ => {
            let (mut total, mut lost) = (start, 0.0);
            for part in parts {
                let part = part?;
                let next = memory::account(Operator::Add.apply(&total, &part)?)?;
                lost += rounding(&total, &part, &next).unwrap_or(0.0);
                total = next;
            }
            Ok(match total {
                Value::Float(sum) if call.renderer.release().sums_exactly && lost.is_finite() => {
                    (sum + lost).into()
                }
                other => other,
            })
        }
    }
}

/// What adding two numbers has lost, by Neumaier's method.
fn rounding(a: &Value, b: &Value, sum: &Value) -> Option<f64> {
    let (Value::Float(a), Value::Float(b), Value::Float(sum)) = (a, b, sum) else { return None };
    Some(if a.abs() >= b.abs() { (a - sum) + b } else { (b - sum) + a })
}

fn batch(call: &Call) -> Result<Value> {
    let [size, filler] = call.arguments(["linecount", "fill_with"])?;
    let (items, size) = (iterate(call.input)?, python::size(size.int()?));
    let mut batches: Vec<Vec<Value>> =
        items.chunks(if size == 0 { usize::MAX } else { size }).map(<[Value]>::to_vec).collect();
    if let (Some(last), Some(filler)) = (batches.last_mut(), filler.given()) {
        limits::check_items(size)?;
        last.resize(size.max(last.len()), filler.clone());
    }
    Ok(batches.into_iter().collect())
}

fn slice(call: &Call) -> Result<Value> {
    let [count, filler] = call.arguments(["slices", "fill_with"])?;
    let (items, count) = (iterate(call.input)?, python::size(count.int()?));
    limits::check_items(count)?;
    let size = items.len().checked_div(count).ok_or("integer division or modulo by zero")?;
    let (longer, mut rest) = (items.len() % count, items.iter());
    let column = |number| {
        let filler = filler.given().filter(|_| number >= longer);
        rest.by_ref()
            .take(size + usize::from(number < longer))
            .chain(filler)
            .cloned()
            .collect::<Value>()
    };
    Ok((0..count).map(column).collect())
}
