//! The filters that compare items with each other.

use std::cmp::Ordering;
use std::collections::HashSet;

use itertools::Itertools;

use super::{Attribute, lazy};
use crate::template::finish::{Stage, finish};
use crate::template::python::{self, iterate};
use crate::template::{Argument, Call, Function, Result, memory};
use crate::value::Value;

pub const FILTERS: &[Function] = &[
    lazy("sort", sort),
    lazy("dictsort", dictsort),
    lazy("groupby", groupby),
    lazy("unique", unique),
    lazy("min", |call| extreme(call, Ordering::Less)),
    lazy("max", |call| extreme(call, Ordering::Greater)),
];

/// What an item is compared by.
fn key(part: &Value, case_sensitive: Argument) -> Result<Value> {
    let may_have_capitals =
        |text: &str| text.bytes().any(|it| it.is_ascii_uppercase() || !it.is_ascii());
    Ok(match finish(part, Stage::Data)? {
        Value::Str(text) if !case_sensitive.flag_or(false) && may_have_capitals(&text) => {
            memory::account(text.to_lowercase().into())?
        }
        other => other,
    })
}

fn keys(
    call: &Call,
    items: &[Value],
    attribute: Option<&Value>,
    case_sensitive: Argument,
) -> Result<Vec<Value>> {
    let attribute = Attribute::new(call, attribute)?;
    items.iter().map(|item| key(&attribute.of(item)?, case_sensitive)).collect()
}

fn sort(call: &Call) -> Result<Value> {
    let [reverse, case_sensitive, attribute] =
        call.arguments(["reverse", "case_sensitive", "attribute"])?;
    let items = iterate(call.input)?;
    let keys = match attribute.given().and_then(Value::as_str).filter(|names| names.contains(',')) {
        None => keys(call, &items, attribute.given(), case_sensitive)?,
        Some(names) => {
            let columns =
                names.split(',').map(|name| keys(call, &items, Some(&name.into()), case_sensitive));
            let columns = columns.collect::<Result<Vec<_>>>()?;
            let row = |index: usize| columns.iter().map(|column| column[index].clone()).collect();
            (0..items.len()).map(row).collect()
        }
    };
    python::sorted(&items, &keys, reverse.flag_or(false)).map(Value::from)
}

fn dictsort(call: &Call) -> Result<Value> {
    let [case_sensitive, by, reverse] = call.arguments(["case_sensitive", "by", "reverse"])?;
    let position = (["key", "value"].iter().position(|name| by.str_or("key") == Ok(name)))
        .ok_or(r#"You can only sort by either "key" or "value""#)?;
    let pairs = iterate(&python::pairs(&*python::entries(call.input)?))?;
    let keys = keys(call, &pairs, Some(&position.into()), case_sensitive)?;
    python::sorted(&pairs, &keys, reverse.flag_or(false)).map(Value::from)
}

fn groupby(call: &Call) -> Result<Value> {
    let [attribute, default, case_sensitive] =
        call.arguments(["attribute", "default", "case_sensitive"])?;
    let attribute = Attribute::new(call, Some(attribute.required()?))?;
    let key_of = |item: &Value| key(&attribute.of_or(item, default.given())?, case_sensitive);
    let items = iterate(call.input)?;
    let items =
        python::sorted(&items, &items.iter().map(key_of).collect::<Result<Vec<_>>>()?, false)?;
    let group = |members: &[Value]| {
        let name = attribute.of_or(&members[0], default.given())?;
        Ok(python::tuple([name, members.to_vec().into()]))
    };
    items.chunk_by(|one, next| key_of(one) == key_of(next)).map(group).collect()
}

fn unique(call: &Call) -> Result<Value> {
    let [case_sensitive, attribute] = call.arguments(["case_sensitive", "attribute"])?;
    let items = iterate(call.input)?;
    let mut all_keys = keys(call, &items, attribute.given(), case_sensitive)?;
    // With a list or a map among them, Ansible compares all the items as they are.
    if all_keys.iter().any(|key| matches!(key, Value::List(_) | Value::Map(_))) {
        if attribute.given().is_some() || case_sensitive.given().is_some_and(|it| !it.is_truthy()) {
            return Err("unhashable items: with these arguments, we cannot fall back to comparing them whole".into());
        }
        let as_they_are = Argument { value: Some(&Value::Bool(true)), ..case_sensitive };
        all_keys = keys(call, &items, None, as_they_are)?;
    }
    let mut seen = HashSet::with_hasher(foldhash::fast::RandomState::default());
    let firsts =
        items.iter().zip(all_keys).filter_map(|(item, key)| seen.insert(key).then_some(item));
    Ok(firsts.cloned().collect_vec().into())
}

fn extreme(call: &Call, wanted: Ordering) -> Result<Value> {
    let [case_sensitive, attribute] = call.arguments(["case_sensitive", "attribute"])?;
    let items = iterate(call.input)?;
    let keys = keys(call, &items, attribute.given(), case_sensitive)?;
    let (mut best, symbol) = (0, if wanted.is_lt() { "<" } else { ">" });
    for (index, key) in keys.iter().enumerate().skip(1) {
        if python::order(key, symbol, &keys[best])? == wanted {
            best = index;
        }
    }
    let lack = || Value::undefined("No aggregated item, sequence was empty.");
    Ok(items.get(best).cloned().unwrap_or_else(lack))
}
