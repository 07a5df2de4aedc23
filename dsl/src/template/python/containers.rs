//! The methods of lists, tuples, dictionaries and cyclers.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::access::{own_item, position, positions};
use super::operators::{equal, find};
use super::{entries, iterate, key, shape, sorted, tuple};
use crate::template::finish::{Stage, finish};
use crate::template::live::Live;
use crate::template::objects::Cycler;
use crate::template::{Accepts, Call, Function, Result, limits, memory, session};
use crate::value::{Map, Value};

const fn method(name: &'static str, run: fn(&Call) -> Result<Value>) -> Function {
    Function::new(name, run).accepting(Accepts::Lazy)
}

pub const SEQUENCE_METHODS: &[Function] = &[method("index", index), method("count", count)];

pub const LIST_METHODS: &[Function] = &[
    method("append", |call| add(call, &[call.arguments(["object"])?[0].required()?.clone()])),
    method("extend", |call| add(call, &iterate(call.arguments(["iterable"])?[0].required()?)?)),
    method("insert", insert),
    method("pop", pop_item),
    method("remove", remove),
    method("sort", sort),
    method("reverse", |call| change_list(call, |items| items.reverse())),
    method("clear", |call| change_list(call, Vec::clear)),
    method("copy", |call| Ok(Value::List(iterate(call.input)?))),
];

pub const DICT_METHODS: &[Function] = &[
    Function::new("get", get).accepting(Accepts::Anything),
    method("keys", |call| call.arguments([]).and_then(|[]| iterate(call.input)).map(Value::List)),
    method("values", |call| Ok(own_entries(call)?.values().cloned().collect())),
    method("items", |call| Ok(pairs(&*own_entries(call)?))),
    method("copy", |call| own_entries(call).map(Value::Map)),
    method("update", update),
    method("setdefault", set_default),
    method("pop", pop_entry),
    method("popitem", pop_last_entry),
    method("clear", |call| live(call)?.change_map(|map| Ok(std::mem::take(map))).map(nothing)),
    method("fromkeys", from_keys),
];

pub const CYCLER_METHODS: &[Function] = &[
    method("next", |call| {
        let cycler = cycler(call)?;
        Ok(cycler.at(cycler.turns.fetch_add(1, Ordering::Relaxed)).into())
    }),
    method("reset", |call| Ok(nothing(cycler(call)?.turns.swap(0, Ordering::Relaxed)))),
];

fn nothing<T>(_: T) -> Value {
    Value::Null
}

fn cycler<'a>(call: &Call<'a>) -> Result<&'a Cycler> {
    Ok(call.input.as_object().ok_or("not a cycler")?)
}

fn live<'a>(call: &Call<'a>) -> Result<&'a Live> {
    Ok(call.input.as_object().ok_or("this dictionary cannot be changed")?)
}

fn change_list(call: &Call, change: impl FnOnce(&mut Vec<Value>)) -> Result<Value> {
    session::spend(super::length(call.input)? / 64)?;
    live(call)?.change_list(|items| {
        change(items);
        limits::check_items(items.len()).map(nothing)
    })
}

fn index(call: &Call) -> Result<Value> {
    let [wanted, start, stop] = call.arguments(["value", "start", "stop"])?;
    let (items, wanted) = (iterate(call.input)?, wanted.required()?);
    let bounds = [start.or(Value::Null), stop.or(Value::Null), Value::Null];
    for position in positions(items.len(), &bounds)? {
        if equal(&items[position], wanted)? {
            return Ok(position.into());
        }
    }
    Err(format!("{} is not in list", finish(wanted, Stage::Data)?.repr()).into())
}

fn count(call: &Call) -> Result<Value> {
    let wanted = call.arguments(["value"])?[0].required()?;
    let matches = |item| equal(item, wanted).map(usize::from);
    let items = iterate(call.input)?;
    items.iter().map(matches).sum::<Result<usize>>().map(Value::from)
}

fn add(call: &Call, more: &[Value]) -> Result<Value> {
    live(call)?.change_list(|items| {
        limits::check_items(items.len() + more.len())?;
        memory::account_items(more.len())?;
        items.extend_from_slice(more);
        Ok(Value::Null)
    })
}

fn insert(call: &Call) -> Result<Value> {
    let [index, item] = call.arguments(["index", "object"])?;
    let (index, item) = (index.int()?, item.required()?);
    change_list(call, |items| {
        let length = items.len() as i128;
        let position = if index < 0 { index + length } else { index }.clamp(0, length);
        items.insert(position as usize, item.clone());
    })
}

fn pop_item(call: &Call) -> Result<Value> {
    let index = call.arguments(["index"])?[0].int_or(-1)?;
    live(call)?.change_list(|items| {
        let position = position(index, items.len()).ok_or("pop index out of range")?;
        session::spend((items.len() - position) / 64)?;
        Ok(items.remove(position))
    })
}

fn remove(call: &Call) -> Result<Value> {
    let wanted = call.arguments(["value"])?[0].required()?;
    let position = find(&iterate(call.input)?, wanted)?.ok_or("list.remove(x): x not in list")?;
    change_list(call, |items| drop(items.remove(position)))
}

fn sort(call: &Call) -> Result<Value> {
    let reverse = call.arguments(["reverse"])?[0].flag_or(false);
    let keys = finish(call.input, Stage::Data)?;
    let ordered = sorted(&iterate(call.input)?, keys.as_list().unwrap_or_default(), reverse)?;
    change_list(call, |items| *items = ordered)
}

fn own_entries(call: &Call) -> Result<Arc<Map>> {
    call.arguments([])?;
    entries(call.input)
}

pub fn pairs(map: &Map) -> Value {
    map.iter().map(|(key, value)| tuple([key.clone(), value.clone()])).collect()
}

fn get(call: &Call) -> Result<Value> {
    let [wanted, default] = call.arguments(["key", "default"])?;
    let found = own_item(call.input, &key(wanted.required()?)?)?;
    Ok(found.unwrap_or_else(|| default.or(Value::Null)))
}

/// The entries that `dict(...)` would have with these arguments.
pub fn dict_arguments(call: &Call) -> Result<Map> {
    let mut map = match call.positional {
        [] => Map::default(),
        [source] if shape(source)?.type_name() == "dict" => Arc::unwrap_or_clone(entries(source)?),
        [source] => iterate(source)?.iter().map(as_entry).collect::<Result<_>>()?,
        _ => return Err("dict expected at most 1 argument".into()),
    };
    map.extend(call.named.clone());
    Ok(map)
}

fn as_entry(pair: &Value) -> Result<(Value, Value)> {
    match iterate(pair)?.as_slice() {
        [name, value] => Ok((key(name)?, value.clone())),
        other => {
            let length = other.len();
            Err(format!("dictionary update sequence element has length {length}; 2 is required")
                .into())
        }
    }
}

fn update(call: &Call) -> Result<Value> {
    let more = dict_arguments(call)?;
    memory::account_items(2 * more.len())?;
    live(call)?.change_map(|map| {
        map.extend(more);
        limits::check_items(map.len()).map(nothing)
    })
}

fn set_default(call: &Call) -> Result<Value> {
    let [name, default] = call.arguments(["key", "default"])?;
    let (live, name) = (live(call)?, key(name.required()?)?);
    live.change_map(|map| {
        map.entry(name.clone()).or_insert_with(|| default.or(Value::Null));
        limits::check_items(map.len())
    })?;
    Ok(live.item(&name).into())
}

/// `container[key] = value`
pub fn set_item(call: &Call) -> Result<Value> {
    let [name, value] = call.arguments(["key", "value"])?;
    let value = value.required()?.clone();
    if call.input.type_name() == "dict" {
        let name = key(name.required()?)?;
        return live(call)?.change_map(|map| Ok(map.insert(name, value))).map(nothing);
    }
    live(call)?.change_list(|items| {
        let position = position(name.int()?, items.len()).ok_or("list index out of range")?;
        items[position] = value;
        Ok(Value::Null)
    })
}

pub fn delete_item(call: &Call) -> Result<Value> {
    if call.input.type_name() == "dict" { pop_entry(call) } else { pop_item(call) }.map(nothing)
}

fn pop_entry(call: &Call) -> Result<Value> {
    let [name, default] = call.arguments(["key", "default"])?;
    let name = key(name.required()?)?;
    session::spend(super::length(call.input)? / 64)?;
    let removed = live(call)?.change_map(|map| Ok(map.shift_remove(&name)))?;
    Ok(removed
        .or_else(|| default.value.cloned())
        .ok_or_else(|| format!("KeyError: {}", name.repr()))?)
}

fn pop_last_entry(call: &Call) -> Result<Value> {
    let removed = live(call)?.change_map(|map| Ok(map.pop()))?;
    Ok(removed.map(|(name, value)| tuple([name, value])).ok_or("popitem(): dictionary is empty")?)
}

fn from_keys(call: &Call) -> Result<Value> {
    let [names, value] = call.arguments(["iterable", "value"])?;
    let names = iterate(names.required()?)?;
    let entries = names.iter().map(|name| Ok((key(name)?, value.or(Value::Null))));
    entries.collect::<Result<Map>>().map(Value::from)
}
