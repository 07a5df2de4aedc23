//! `json_query`.
//!
//! The jmespath crate parses the query. It is evaluated here, on our own values, because the
//! crate's values lose the order of keys and would need a copy of all of `hostvars`.

mod functions;

use std::cmp::Ordering;

use itertools::Itertools;
use jmespath::ast::{Ast, Comparator};
use serde_json::json;

use crate::template::formats::read_json;
use crate::template::{Accepts, Call, Function, Result, limits, memory, python, session};
use crate::value::{Map, Value};

pub const FILTERS: &[Function] = &[
    Function::new("community.general.json_query", json_query).accepting(Accepts::Partial),
    Function::new("json_query", json_query).accepting(Accepts::Partial),
];

/// The parser and the evaluator recurse at most once or twice for each of these in a query.
const MAX_OPERATORS: usize = 300;

fn json_query(call: &Call) -> Result<Value> {
    let [query] = call.arguments(["expr"])?;
    let result = parse(query.str()?).and_then(|query| evaluate(&query, call.input));
    result.map_err(|mut error| {
        error.message.insert_str(0, "JMESPathError in json_query filter plugin: ");
        error
    })
}

fn parse(query: &str) -> Result<Ast> {
    jmespath::parse(&modernize(query)?).map_err(|error| error.to_string().into())
}

/// Python's jmespath still reads a literal that is not JSON as a string, as in ``[?state==`up`]``.
/// This puts the quotes in. It then hides each literal, as text in a list, from the parser, which
/// would sort its keys and round its numbers.
fn modernize(query: &str) -> Result<String> {
    let (mut modern, mut operators, mut rest) = (String::new(), 0, query.chars());
    while let Some(character) = rest.next() {
        modern.push(character);
        operators += usize::from("([{.|&!*<>=".contains(character));
        if !matches!(character, '`' | '\'' | '"') {
            continue;
        }
        let mut inside = String::new();
        loop {
            match rest.next().ok_or_else(|| format!("Unclosed {character} delimiter"))? {
                '\\' => inside.extend(std::iter::once('\\').chain(rest.next())),
                next if next == character => break,
                next => inside.push(next),
            }
        }
        if character == '`' {
            let mut literal = inside.replace("\\`", "`");
            if read_json(&literal).is_err() {
                literal = format!("\"{}\"", literal.trim_start());
                read_json(&literal)?;
            }
            inside = json!([literal]).to_string().replace('`', r"\u0060");
        }
        modern += &inside;
        modern.push(character);
    }
    if operators > MAX_OPERATORS {
        return Err(format!("the query has more than {MAX_OPERATORS} operators").into());
    }
    Ok(modern)
}

/// Unlike in Python, zero is true.
fn is_true(value: &Value) -> bool {
    value.is_number() || value.is_truthy()
}

fn evaluate(query: &Ast, data: &Value) -> Result<Value> {
    session::spend(1)?;
    let of = |query| evaluate(query, data);
    Ok(match query {
        Ast::Identity { .. } => data.present()?.clone(),
        Ast::Literal { value, .. } => match value.get_index(0).as_string() {
            Some(hidden) => read_json(hidden)?,
            None => value.as_string().map(String::as_str).into(),
        },
        Ast::Field { name, .. } => present(data.present()?.entry(&name.as_str().into()))?,
        Ast::Index { idx, .. } => present(data.as_list().and_then(|items| index(items, *idx)))?,
        Ast::Slice { start, stop, step, .. } => {
            data.as_list().map(|items| slice(items, *start, *stop, *step)).transpose()?.into()
        }
        Ast::Subexpr { lhs, rhs, .. } => evaluate(rhs, &of(lhs)?)?,
        Ast::Projection { lhs, rhs, .. } => {
            of(lhs)?.as_list().map(|items| project(rhs, items)).transpose()?.into()
        }
        Ast::ObjectValues { node, .. } => {
            of(node)?.entries().map(|map| map.values().cloned().collect::<Value>()).into()
        }
        Ast::Flatten { node, .. } => of(node)?.as_list().map(flatten).transpose()?.into(),
        Ast::Condition { predicate, then, .. } => {
            is_true(&of(predicate)?).then(|| of(then)).transpose()?.into()
        }
        Ast::Comparison { comparator, lhs, rhs, .. } => compare(comparator, &of(lhs)?, &of(rhs)?),
        Ast::Not { node, .. } => (!is_true(&of(node)?)).into(),
        Ast::And { lhs, rhs, .. } => {
            Some(of(lhs)?).filter(|left| !is_true(left)).map_or_else(|| of(rhs), Ok)?
        }
        Ast::Or { lhs, rhs, .. } => Some(of(lhs)?).filter(is_true).map_or_else(|| of(rhs), Ok)?,
        Ast::MultiList { .. } | Ast::MultiHash { .. } if data.is_null() => Value::Null,
        Ast::MultiList { elements, .. } => {
            memory::account(elements.iter().map(of).collect::<Result<_>>()?)?
        }
        Ast::MultiHash { elements, .. } => {
            let pairs =
                elements.iter().map(|pair| Ok((pair.key.as_str().into(), of(&pair.value)?)));
            memory::account(pairs.collect::<Result<Map>>()?.into())?
        }
        Ast::Function { name, args, .. } => memory::account(functions::call(name, args, data)?)?,
        Ast::Expref { .. } => return Err("only a function can take an &expression".into()),
    })
}

fn present(value: Option<Value>) -> Result<Value> {
    value.unwrap_or_default().present().cloned()
}

fn index(items: &[Value], index: i32) -> Option<Value> {
    items.get(python::position(index.into(), items.len())?).cloned()
}

fn slice(items: &[Value], start: Option<i32>, stop: Option<i32>, step: i32) -> Result<Value> {
    let positions = python::positions(items.len(), &[start.into(), stop.into(), step.into()])?;
    memory::account(positions.map(|at| items[at].clone()).collect())
}

fn project(query: &Ast, items: &[Value]) -> Result<Value> {
    let found = items.iter().map(|item| evaluate(query, item)).filter_ok(|found| !found.is_null());
    memory::account(found.collect::<Result<_>>()?)
}

fn flatten(items: &[Value]) -> Result<Value> {
    let inner = items.iter().map(Value::spread);
    limits::check_items(inner.clone().map(<[Value]>::len).sum())?;
    memory::account(inner.flatten().cloned().collect())
}

fn is_equal(a: &Value, b: &Value) -> bool {
    a == b && matches!(a, Value::Bool(_)) == matches!(b, Value::Bool(_))
}

/// Only two numbers or two strings have an order. Anything else gives null.
fn compare(comparator: &Comparator, a: &Value, b: &Value) -> Value {
    let holds = match comparator {
        Comparator::Equal => return is_equal(a, b).into(),
        Comparator::NotEqual => return (!is_equal(a, b)).into(),
        Comparator::LessThan => Ordering::is_lt,
        Comparator::LessThanEqual => Ordering::is_le,
        Comparator::GreaterThan => Ordering::is_gt,
        Comparator::GreaterThanEqual => Ordering::is_ge,
    };
    functions::are_sortable([a, b]).then(|| a.order(b).ok().map(holds)).into()
}
