//! Lists as sets.
//!
//! Integers come out in the order that Python gives them. Anything else keeps the order of the
//! input: for strings, Ansible's order changes from run to run.

use std::sync::Arc;

use indexmap::IndexSet;
use pycompat::set::IntSet;

use crate::template::{Accepts, Call, Function, Result, iterate};
use crate::value::Value;

pub const FILTERS: &[Function] = &[
    Function::new("difference", |call| {
        operate(call, IntSet::difference, |a, b| a.difference(b).copied().cloned().collect())
    }),
    Function::new("intersect", |call| {
        operate(call, IntSet::intersection, |a, b| a.intersection(b).copied().cloned().collect())
    }),
    Function::new("symmetric_difference", |call| {
        operate(call, IntSet::symmetric_difference, |a, b| {
            a.symmetric_difference(b).copied().cloned().collect()
        })
    }),
    Function::new("union", |call| {
        operate(call, IntSet::union, |a, b| a.union(b).copied().cloned().collect())
    }),
];

pub const TESTS: &[Function] = &[
    Function::new("contains", contains).accepting(Accepts::Partial),
    Function::new("issubset", is_subset),
    Function::new("issuperset", is_superset),
    Function::new("subset", is_subset),
    Function::new("superset", is_superset),
];

type Set<'a> = IndexSet<&'a Value, foldhash::fast::RandomState>;

fn operands(call: &Call) -> Result<[Arc<Vec<Value>>; 2]> {
    let [other] = call.arguments(["b"])?;
    Ok([iterate(call.input)?, iterate(other.required()?)?])
}

fn as_set(items: &[Value]) -> Set<'_> {
    items.iter().collect()
}

fn as_int_set(items: &[Value]) -> Option<IntSet> {
    items
        .iter()
        .map(|item| if let Value::Int(number) = item { Some(*number) } else { None })
        .collect()
}

fn operate(
    call: &Call,
    on_integers: fn(&IntSet, &IntSet) -> IntSet,
    on_values: for<'a> fn(&Set<'a>, &Set<'a>) -> Value,
) -> Result<Value> {
    let [a, b] = operands(call)?;
    Ok(match as_int_set(&a).zip(as_int_set(&b)) {
        Some((a, b)) => on_integers(&a, &b).iter().collect(),
        None => on_values(&as_set(&a), &as_set(&b)),
    })
}

fn is_subset(call: &Call) -> Result<Value> {
    let [a, b] = operands(call)?;
    Ok(as_set(&a).is_subset(&as_set(&b)).into())
}

fn is_superset(call: &Call) -> Result<Value> {
    let [a, b] = operands(call)?;
    Ok(as_set(&a).is_superset(&as_set(&b)).into())
}

fn contains(call: &Call) -> Result<Value> {
    let [wanted] = call.arguments(["value"])?;
    let found = match call.input {
        Value::Str(text) => text.contains(wanted.str()?),
        mapping if mapping.is_mapping() => mapping.entry(wanted.required()?).is_some(),
        other => iterate(other)?.contains(wanted.required()?),
    };
    Ok(found.into())
}
