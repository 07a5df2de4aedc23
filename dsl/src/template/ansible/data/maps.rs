//! Building, merging and reading dictionaries.

use std::sync::Arc;

use super::lists::flatten_into;
use crate::template::python::tuple;
use crate::template::{Accepts, Argument, Call, Function, Result, limits};
use crate::value::{ListMerge, Map, MapMerge, Value, merge};

pub const FILTERS: &[Function] = &[
    Function::new("combine", combine),
    Function::new("dict2items", dict2items).accepting(Accepts::Partial),
    Function::new("extract", extract).accepting(Accepts::Partial),
    Function::new("items2dict", items2dict).accepting(Accepts::Partial),
    Function::new("rekey_on_member", rekey_on_member).accepting(Accepts::Partial),
    Function::new("subelements", subelements).accepting(Accepts::Partial),
];

fn as_key(value: Value) -> Result<Value> {
    if value.present()?.is_mapping() || matches!(value, Value::List(_)) {
        return Err(format!("a {} cannot be the key of a dictionary", value.type_name()).into());
    }
    Ok(value)
}

fn combine(call: &Call) -> Result<Value> {
    call.allow_keywords(&["recursive", "list_merge"])
        .map_err(|_| "'recursive' and 'list_merge' are the only valid keyword arguments")?;
    let recursive = call.keyword("recursive").flag_or(false);
    let maps = if recursive { MapMerge::Recursive } else { MapMerge::Replace };
    let lists = list_merge(call.keyword("list_merge"))?;

    let mut layers = Vec::new();
    flatten_into(&mut layers, std::slice::from_ref(call.input), 1)?;
    flatten_into(&mut layers, call.positional, 1)?;
    // From the top layer down: the order matters once a key holds a map in some layers only.
    let mut layers = layers.into_iter().rev();
    let top = layers.next().unwrap_or_else(|| Map::default().into());
    layers.try_fold(top, |over, base| match (base, over) {
        (Value::Map(base), Value::Map(over)) => Ok(lay_over(base, &over, maps, lists).into()),
        (base, over) => {
            let (base, over) = (base.type_name(), over.type_name());
            let cause = format!("expected dicts but got a '{base}' and a '{over}'");
            Err(format!("failed to combine variables, {cause}.").into())
        }
    })
}

/// Equal maps are not merged, so their lists are not doubled.
fn lay_over(mut base: Arc<Map>, over: &Arc<Map>, maps: MapMerge, lists: ListMerge) -> Arc<Map> {
    if base.is_empty() || base == *over {
        return over.clone();
    }
    let inner: Vec<_> = (over.iter().filter(|_| maps == MapMerge::Recursive))
        .filter_map(|(key, new)| match (base.get(key)?, new) {
            (Value::Map(old), Value::Map(new)) => {
                Some((key.clone(), lay_over(old.clone(), new, maps, lists).into()))
            }
            _ => None,
        })
        .collect();
    let merged = Arc::make_mut(&mut base);
    merge(merged, over, MapMerge::Replace, lists);
    merged.extend(inner);
    base
}

fn list_merge(argument: Argument) -> Result<ListMerge> {
    Ok(match argument.str_or("replace")? {
        "replace" => ListMerge::Replace,
        "keep" => ListMerge::Keep,
        "append" => ListMerge::Append,
        "prepend" => ListMerge::Prepend,
        "append_rp" => ListMerge::AppendRemovingPresent,
        "prepend_rp" => ListMerge::PrependRemovingPresent,
        other => {
            let known = "replace, keep, append, prepend, append_rp or prepend_rp";
            return Err(format!("'list_merge' must be {known}, not '{other}'").into());
        }
    })
}

fn item_names(call: &Call) -> Result<(Value, Value)> {
    let [key, value] = call.arguments(["key_name", "value_name"])?;
    Ok((key.or("key"), value.or("value")))
}

fn dict2items(call: &Call) -> Result<Value> {
    let (key_name, value_name) = item_names(call)?;
    let map = call.input.entries().ok_or_else(|| {
        format!("dict2items requires a dictionary, got {} instead.", call.input.type_name())
    })?;
    let item = |(key, value): (&Value, &Value)| {
        Map::from_iter([(key_name.clone(), key.clone()), (value_name.clone(), value.clone())])
    };
    Ok(map.iter().map(item).collect())
}

fn items2dict(call: &Call) -> Result<Value> {
    let (key_name, value_name) = item_names(call)?;
    let items = call.input.as_list().ok_or_else(|| {
        format!("items2dict requires a list, got {} instead.", call.input.type_name())
    })?;
    let mut map = Map::default();
    for item in items {
        if !item.present()?.is_mapping() {
            let kind = item.type_name();
            return Err(
                format!("items2dict requires a list of dictionaries, got {kind} in it.").into()
            );
        }
        let (key, value) = item.entry(&key_name).zip(item.entry(&value_name)).ok_or_else(|| {
            let keys = format!("the keys '{key_name}' and '{value_name}'");
            format!("items2dict requires each dictionary in the list to contain {keys}.")
        })?;
        map.insert(as_key(key)?, value);
    }
    Ok(map.into())
}

fn extract(call: &Call) -> Result<Value> {
    let [container, more] = call.arguments(["container", "morekeys"])?;
    let first = call.input.clone();
    let container = container.required()?;
    Ok(match more.given() {
        None => call.renderer.item(container, &[first]),
        Some(Value::List(keys)) => call.renderer.item(container, &[&[first], &keys[..]].concat()),
        Some(key) => call.renderer.item(container, &[first, key.clone()]),
    })
}

/// The items of a list, or the values of a map.
fn records(value: &Value) -> Option<Vec<Value>> {
    let values = || value.entries().map(|map| map.values().cloned().collect());
    value.as_list().map(<[Value]>::to_vec).or_else(values)
}

fn rekey_on_member(call: &Call) -> Result<Value> {
    let [member, duplicates] = call.arguments(["key", "duplicates"])?;
    let (member, duplicates) = (member.required()?, duplicates.str_or("error")?);
    if !matches!(duplicates, "error" | "overwrite") {
        let what = "duplicates parameter to rekey_on_member";
        return Err(format!("{what} has unknown value '{duplicates}'").into());
    }
    let mut map = Map::default();
    for record in records(call.input).ok_or("Type is not a valid list, set, or dict")? {
        if !record.present()?.is_mapping() {
            return Err("List item is not a valid dict".into());
        }
        let key = record.entry(member).ok_or_else(|| format!("Key '{member}' was not found."))?;
        if map.insert(as_key(key.clone())?, record).is_some() && duplicates == "error" {
            let is_reworded = call.renderer.release().reworded_filter_errors;
            let verb = if is_reworded { "convert to" } else { "correctly turn into" };
            return Err(format!("Key {} is not unique, cannot {verb} dict.", key.repr()).into());
        }
    }
    Ok(map.into())
}

fn subelements(call: &Call) -> Result<Value> {
    let [path, skip_missing] = call.arguments(["subelements", "skip_missing"])?;
    let records = records(call.input).ok_or("obj must be a list of dicts or a nested dict")?;
    let path = match path.required()? {
        Value::Str(dotted) => dotted.split('.').map(Value::from).collect(),
        other => other.as_list().ok_or("subelements must be a list or a string")?.to_vec(),
    };
    let mut pairs = Vec::new();
    for record in records {
        let children = match children(&record, &path)? {
            Ok(children) => children,
            Err(_) if skip_missing.flag_or(false) => continue,
            Err(key) => return Err(format!("could not find '{key}' key in iterated item").into()),
        };
        limits::check_items(pairs.len() + children.len())?;
        pairs.extend(children.iter().map(|child| tuple([record.clone(), child.clone()])));
    }
    Ok(pairs.into())
}

/// The list at the end of a path of keys, or the key that is missing.
fn children<'a>(
    record: &Value,
    path: &'a [Value],
) -> Result<std::result::Result<Arc<Vec<Value>>, &'a Value>> {
    let mut current = record.clone();
    for key in path {
        if !current.present()?.is_mapping() {
            let kind = current.type_name();
            return Err(format!("the key {key} should point to a dictionary, got {kind}").into());
        }
        let Some(inner) = current.entry(key) else { return Ok(Err(key)) };
        current = inner;
    }
    match current.present()? {
        Value::List(items) => Ok(Ok(items.clone())),
        other => {
            let (key, kind) = (path.last().unwrap_or(&Value::Null), other.type_name());
            Err(format!("the key '{key}' should point to a list, got {kind}").into())
        }
    }
}
