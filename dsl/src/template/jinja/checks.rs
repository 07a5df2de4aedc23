//! Jinja's tests.

use std::sync::Arc;

use super::lazy;
use crate::template::dispatch::{Callee, Kind};
use crate::template::objects::Blank;
use crate::template::python::{self, Comparison, Operator};
use crate::template::{Accepts, Call, Function, Result};
use crate::value::{Flavor, Text, Value};

pub const TYPE_TESTS: &[Function] = &[
    lazy("none", |call| is_of_type(call, &["NoneType"])),
    lazy("boolean", |call| is_of_type(call, &["bool"])),
    lazy("integer", |call| is_of_type(call, &["int"])),
    lazy("float", |call| is_of_type(call, &["float"])),
    lazy("number", |call| is_of_type(call, &["int", "float", "bool"])),
    lazy("string", |call| is_of_type(call, &["str"])),
    lazy("mapping", |call| is_of_type(call, &["dict"])),
    lazy("sequence", |call| is_of_type(call, COLLECTIONS)),
    lazy("true", |call| is(call, |value| matches!(value, Value::Bool(true)))),
    lazy("false", |call| is(call, |value| matches!(value, Value::Bool(false)))),
    lazy("sameas", is_same),
];

pub const TESTS: &[Function] = &[
    Function::new("defined", |call| is_defined(call, true)).accepting(Accepts::Anything),
    Function::new("undefined", |call| is_defined(call, false)).accepting(Accepts::Anything),
    lazy("iterable", |call| is_of_type(call, COLLECTIONS)),
    lazy("callable", |call| is(call, Value::is_callable)),
    lazy("escaped", |call| {
        is(call, |value| value.as_text().is_some_and(|text| text.flavor() == Flavor::Markup))
    }),
    Function::new("lower", |call| Ok(python::is_lower(&python::text(call.input)?).into())),
    Function::new("upper", |call| Ok(python::is_upper(&python::text(call.input)?).into())),
    Function::new("filter", |call| exists(call, Kind::Filter)),
    Function::new("test", |call| exists(call, Kind::Test)),
    Function::new("even", |call| call.arguments([]).and_then(|[]| leaves(call, &2.into(), 0))),
    Function::new("odd", |call| call.arguments([]).and_then(|[]| leaves(call, &2.into(), 1))),
    Function::new("divisibleby", |call| leaves(call, call.arguments(["num"])?[0].required()?, 0)),
    lazy("in", |call| compare(call, Comparison::In)),
    lazy("==", |call| compare(call, Comparison::Equal)),
    lazy("eq", |call| compare(call, Comparison::Equal)),
    lazy("equalto", |call| compare(call, Comparison::Equal)),
    lazy("!=", |call| compare(call, Comparison::NotEqual)),
    lazy("ne", |call| compare(call, Comparison::NotEqual)),
    lazy("<", |call| compare(call, Comparison::Less)),
    lazy("lt", |call| compare(call, Comparison::Less)),
    lazy("lessthan", |call| compare(call, Comparison::Less)),
    lazy("<=", |call| compare(call, Comparison::AtMost)),
    lazy("le", |call| compare(call, Comparison::AtMost)),
    lazy(">", |call| compare(call, Comparison::Greater)),
    lazy("gt", |call| compare(call, Comparison::Greater)),
    lazy("greaterthan", |call| compare(call, Comparison::Greater)),
    lazy(">=", |call| compare(call, Comparison::AtLeast)),
    lazy("ge", |call| compare(call, Comparison::AtLeast)),
];

const COLLECTIONS: &[&str] = &["str", "bytes", "list", "tuple", "dict"];

pub fn is_type_test(name: &str) -> bool {
    TYPE_TESTS.iter().any(|test| test.name == name)
}

fn is(call: &Call, holds: impl Fn(&Value) -> bool) -> Result<Value> {
    call.arguments([])?;
    Ok(holds(call.input).into())
}

fn is_of_type(call: &Call, types: &[&str]) -> Result<Value> {
    is(call, |value| types.contains(&value.type_name()))
}

fn is_defined(call: &Call, wanted: bool) -> Result<Value> {
    if !call.input.is_undefined() && call.input.present().is_err() {
        return Ok(call.input.clone());
    }
    is(call, |value| (value.is_undefined() || value.as_object::<Blank>().is_some()) != wanted)
}

fn is_same(call: &Call) -> Result<Value> {
    let is_same = match (call.input, call.arguments(["other"])?[0].required()?) {
        (Value::List(ours), Value::List(theirs)) => Arc::ptr_eq(ours, theirs),
        (Value::Map(ours), Value::Map(theirs)) => Arc::ptr_eq(ours, theirs),
        (ours, theirs) => ours.type_name() == theirs.type_name() && ours == theirs,
    };
    Ok(is_same.into())
}

fn exists(call: &Call, kind: Kind) -> Result<Value> {
    let exists = |name: &Text| Callee::new(kind, name.clone()).exists(call.renderer);
    is(call, |name| name.as_text().is_some_and(exists))
}

fn leaves(call: &Call, divisor: &Value, remainder: i32) -> Result<Value> {
    Ok((Operator::Modulo.apply(call.input, divisor)? == remainder.into()).into())
}

fn compare(call: &Call, comparison: Comparison) -> Result<Value> {
    let [other] = call.arguments([if comparison == Comparison::In { "seq" } else { "other" }])?;
    comparison.holds(call.input, other.required()?).map(Value::from)
}
