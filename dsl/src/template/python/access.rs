//! Attributes, subscripts and slices. What does not exist is an undefined value.

use std::sync::Arc;

use super::{containers, contents, dates, key, numbers, shape, string_layout, strings};
use crate::settings::Release;
use crate::template::legacy::{self, Class};
use crate::template::live::Live;
use crate::template::memory::Deep;
use crate::template::objects::{Cycler, Method};
use crate::template::{Function, Result, session};
use crate::value::{Missing, Value};

/// `owner.name`: an attribute, or else an item.
pub fn attribute(owner: &Value, name: &Value, release: &Release) -> Result<Value> {
    match name.as_str().and_then(|name| own_attribute(owner, name)) {
        Some(attribute) => Ok(attribute),
        None => Ok(own_item(owner, name)?.unwrap_or_else(|| lacking(owner, name, release))),
    }
}

/// `container[key]`: an item, or else an attribute.
pub fn item(container: &Value, key: &Value, release: &Release) -> Result<Value> {
    if container.present().is_err() {
        return Ok(container.clone());
    }
    let key = shape(key)?;
    Ok((own_item(container, &key)?.or_else(|| own_attribute(container, key.as_str()?)))
        .unwrap_or_else(|| lacking(container, &key, release)))
}

/// `container[key][key]...`
pub fn path(container: &Value, keys: &[Value], release: &Release) -> Result<Value> {
    let Some((first, rest)) = keys.split_first() else { return Ok(container.clone()) };
    let (mut value, mut keys) = (item(container, first, release)?, rest);
    while !keys.is_empty() {
        let is_unshared = matches!(&value, Value::Object(object) if Arc::strong_count(object) == 1);
        let live = value.as_object::<Live>().filter(|_| is_unshared);
        (value, keys) = live.and_then(|live| live.descend(keys)).unwrap_or((value, keys));
        if let Some((key, rest)) = keys.split_first() {
            (value, keys) = (item(&value, key, release)?, rest);
        }
    }
    Ok(value)
}

fn lacking(owner: &Value, key: &Value, release: &Release) -> Value {
    let own_reason = match owner {
        Value::Missing(missing) if **missing != Missing::Omitted => return owner.clone(),
        Value::View(view) => view.explain_lack(key),
        _ => None,
    };
    Value::undefined(own_reason.unwrap_or_else(|| explain_lack(owner.type_name(), key, release)))
}

pub fn explain_lack(class: &str, key: &Value, release: &Release) -> String {
    if release.jinja_wording || key.as_int() == Some(0) {
        return legacy::explain_lack(class, key);
    }
    format!("object of type '{class}' has no attribute {}", key.repr())
}

pub fn own_attribute(owner: &Value, name: &str) -> Option<Value> {
    let is_special = name.starts_with("__") && owner.present().is_ok();
    if is_special && name == "__class__" {
        return Some(Value::object(Class(legacy::class_name(owner))));
    }
    let methods: &[&[Function]] = match owner.type_name() {
        "dict" | "list" | "tuple" | "str" if is_special => &[legacy::SPECIAL_METHODS],
        "dict" => &[containers::DICT_METHODS],
        "list" => &[containers::LIST_METHODS, containers::SEQUENCE_METHODS],
        "tuple" => &[containers::SEQUENCE_METHODS],
        "str" => &[strings::METHODS, string_layout::METHODS],
        "bytes" => &[strings::BYTES_METHODS],
        "int" | "bool" => &[numbers::INT_METHODS],
        "float" => &[numbers::FLOAT_METHODS],
        "date" => &[dates::DATE_METHODS],
        "datetime" => &[dates::TIME_METHODS, dates::DATE_METHODS],
        "timedelta" => &[dates::DELTA_METHODS],
        _ if owner.as_object::<Cycler>().is_some() => &[containers::CYCLER_METHODS],
        _ => &[],
    };
    if let Some(function) = methods.iter().copied().flatten().find(|method| method.name == name) {
        return Some(Value::object(Method {
            owner: Deep(Live::identify(owner.clone())),
            function,
        }));
    }
    match (owner, name) {
        (Value::Object(object), _) => object.attribute(name),
        (Value::Date(_) | Value::DateTime(_), _) => dates::attribute(owner, name),
        (Value::Int(_) | Value::BigInt(_), "real" | "numerator") | (Value::Float(_), "real") => {
            Some(owner.clone())
        }
        (Value::Int(_) | Value::BigInt(_), "imag") => Some(0.into()),
        (Value::Int(_) | Value::BigInt(_), "denominator") => Some(1.into()),
        // The pairs that `groupby` gives.
        (Value::Tuple(pair), "grouper") if pair.len() == 2 => pair.first().cloned(),
        (Value::Tuple(pair), "list") if pair.len() == 2 => pair.last().cloned(),
        _ => None,
    }
}

pub fn own_item(container: &Value, index: &Value) -> Result<Option<Value>> {
    let position = |length| position(index.as_int()?, length);
    // Anything but a tuple is looked up as it is, and simply not found if it cannot be a key.
    let tuple_key = matches!(index, Value::Tuple(_)).then(|| key(index)).transpose()?;
    let index = tuple_key.as_ref().unwrap_or(index);
    Ok(match (container, container.as_object::<Live>()) {
        (_, Some(live)) if index.as_int().is_none_or(|index| index >= 0) => live.item(index),
        (_, Some(live)) => match live.shape().as_list().map(<[Value]>::len) {
            Some(length) => position(length).and_then(|position| live.item(&position.into())),
            None => live.item(index),
        },
        (Value::Map(map), _) => map.get(index).cloned(),
        (Value::View(view), _) => index.as_str().and_then(|name| view.peek(name)),
        (Value::List(items) | Value::Tuple(items), _) => {
            position(items.len()).and_then(|position| items.get(position)).cloned()
        }
        (Value::Str(text), _) => {
            session::spend(text.len() / 256)?;
            let position = position(text.chars().count());
            position.and_then(|at| text.chars().nth(at)).map(|found| found.to_string().into())
        }
        (Value::Encrypted(_), _) => own_item(&*shape(container)?, index)?,
        _ => None,
    })
}

/// Where an index points, which counts from the end if it is negative.
pub fn position(index: i128, length: usize) -> Option<usize> {
    let position = usize::try_from(if index < 0 { index + length as i128 } else { index });
    position.ok().filter(|position| *position < length)
}

/// `sequence[start:stop:step]`
pub fn slice(sequence: &Value, bounds: &[Value; 3]) -> Result<Value> {
    if sequence.present().is_err() {
        return Ok(sequence.clone());
    }
    let pick = |items: &[Value]| -> Result<Arc<Vec<Value>>> {
        Ok(Arc::new(positions(items.len(), bounds)?.map(|at| items[at].clone()).collect()))
    };
    Ok(match &*contents(sequence)? {
        Value::List(items) => Value::List(pick(items)?),
        Value::Tuple(items) => Value::Tuple(pick(items)?),
        Value::Str(text) => {
            session::spend(text.len() / 64)?;
            let characters: Vec<char> = text.chars().collect();
            positions(characters.len(), bounds)?.map(|at| characters[at]).collect::<String>().into()
        }
        other => return Err(format!("'{}' object is not subscriptable", other.type_name()).into()),
    })
}

/// The positions that a slice picks, all below `length`.
pub fn positions(
    length: usize,
    bounds: &[Value; 3],
) -> Result<impl Iterator<Item = usize> + use<>> {
    let bound = |value: &Value| -> Result<Option<i128>> {
        let number = || value.as_int().ok_or("slice indices must be integers or None");
        Ok(if value.present()?.is_null() { None } else { Some(number()?) })
    };
    let (length, step) = (length as i128, bound(&bounds[2])?.unwrap_or(1));
    if step == 0 {
        return Err("slice step cannot be zero".into());
    }
    let (lowest, highest) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let place = |index: i128| if index < 0 { index + length } else { index }.clamp(lowest, highest);
    let start = bound(&bounds[0])?.map_or(if step > 0 { lowest } else { highest }, place);
    let stop = bound(&bounds[1])?.map_or(if step > 0 { highest } else { lowest }, place);
    Ok(std::iter::successors(Some(start), move |index| index.checked_add(step))
        .take_while(move |index| if step > 0 { *index < stop } else { *index > stop })
        .map(|index| index as usize))
}
