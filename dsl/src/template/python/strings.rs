//! The methods that search, split and change strings.

use std::sync::Arc;

use pycompat::codec::Codec;
use pycompat::text::{is_space, splitlines, splitlines_with_ends};

use super::brace_format::brace_format;
use super::{iterate, join, key, size, tuple};
use crate::template::objects::Bytes;
use crate::template::{Accepts, Argument, Call, Function, Result, limits};
use crate::value::{Map, Value};

pub const METHODS: &[Function] = &[
    Function::new("split", split),
    Function::new("startswith", |call| has_affix(call, |text, affix| text.starts_with(affix))),
    Function::new("endswith", |call| has_affix(call, |text, affix| text.ends_with(affix))),
    Function::new("strip", |call| stripped(call, &[Side::Left, Side::Right])),
    Function::new("lstrip", |call| stripped(call, &[Side::Left])),
    Function::new("rstrip", |call| stripped(call, &[Side::Right])),
    Function::new("replace", replaced),
    Function::new("find", |call| Ok(find(call, Side::Left)?.map_or(Value::Int(-1), Value::from))),
    Function::new("rfind", |call| Ok(find(call, Side::Right)?.map_or(Value::Int(-1), Value::from))),
    Function::new("index", |call| Ok(find(call, Side::Left)?.ok_or(NOT_FOUND)?.into())),
    Function::new("rindex", |call| Ok(find(call, Side::Right)?.ok_or(NOT_FOUND)?.into())),
    Function::new("count", count),
    Function::new("join", joined),
    Function::new("rsplit", |call| split_from(call, Side::Right)),
    Function::new("splitlines", lines),
    Function::new("partition", |call| partition(call, Side::Left)),
    Function::new("rpartition", |call| partition(call, Side::Right)),
    Function::new("removeprefix", |call| without(call, |text, affix| text.strip_prefix(affix))),
    Function::new("removesuffix", |call| without(call, |text, affix| text.strip_suffix(affix))),
    Function::new("format", |call| brace_format(call, call.positional, call.named)),
    Function::new("format_map", |call| {
        brace_format(call, &[], call.arguments(["mapping"])?[0].map()?)
    }),
    Function::new("encode", encode),
    Function::new("translate", translate),
    Function::new("maketrans", translation_table),
];

pub const BYTES_METHODS: &[Function] = &[
    Function::new("decode", |call| Ok(codec(call)?.decode(bytes(call)?)?.into()))
        .accepting(Accepts::Lazy),
    Function::new("hex", |call| Ok(hex::encode(bytes(call)?).into())).accepting(Accepts::Lazy),
];

const NOT_FOUND: &str = "substring not found";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Left,
    Right,
}

fn list_of<'a>(parts: impl Iterator<Item = &'a str>) -> Result<Vec<Value>> {
    let parts: Vec<Value> = parts.take(limits::MAX_ITEMS + 1).map(Value::from).collect();
    limits::check_items(parts.len()).map(|()| parts)
}

pub fn split(call: &Call) -> Result<Value> {
    split_from(call, Side::Left)
}

fn split_from(call: &Call, side: Side) -> Result<Value> {
    let [separator, most] = call.arguments(["sep", "maxsplit"])?;
    let text = call.subject().str()?;
    let parts = usize::try_from(most.int_or(-1)?).map_or(usize::MAX, |most| most.saturating_add(1));
    let mut parts = match (separator.optional_str()?, side) {
        (Some(""), _) => return Err("empty separator".into()),
        (Some(separator), Side::Left) => list_of(text.splitn(parts, separator))?,
        (Some(separator), Side::Right) => list_of(text.rsplitn(parts, separator))?,
        (None, _) => list_of(words(text, parts, side))?,
    };
    if side == Side::Right {
        parts.reverse();
    }
    Ok(parts.into())
}

/// At most `count` words, from one side. The last is all that is left.
fn words(mut rest: &str, count: usize, side: Side) -> impl Iterator<Item = &str> {
    (1..=count).map_while(move |number| {
        let text = strip_side(rest, None, side);
        let cut = match side {
            _ if number == count => None,
            Side::Left => text.split_once(is_space),
            Side::Right => text.rsplit_once(is_space).map(|(rest, word)| (word, rest)),
        };
        let word;
        (word, rest) = cut.unwrap_or((text, ""));
        Some(word).filter(|word| !word.is_empty())
    })
}

fn lines(call: &Call) -> Result<Value> {
    let text = call.subject().str()?;
    match call.arguments(["keepends"])?[0].flag_or(false) {
        true => list_of(splitlines_with_ends(text)).map(Value::from),
        false => list_of(splitlines(text)).map(Value::from),
    }
}

fn partition(call: &Call, side: Side) -> Result<Value> {
    let (text, separator) = (call.subject().str()?, call.arguments(["sep"])?[0].str()?);
    let around = |(before, after)| [before, separator, after];
    Ok(tuple(match side {
        _ if separator.is_empty() => return Err("empty separator".into()),
        Side::Left => text.split_once(separator).map_or([text, "", ""], around),
        Side::Right => text.rsplit_once(separator).map_or(["", "", text], around),
    }))
}

fn strip_side<'a>(text: &'a str, characters: Option<&str>, side: Side) -> &'a str {
    let goes = |character| characters.map_or(is_space(character), |set| set.contains(character));
    if side == Side::Left { text.trim_start_matches(goes) } else { text.trim_end_matches(goes) }
}

pub fn strip<'a>(text: &'a str, characters: Option<&str>) -> &'a str {
    strip_side(strip_side(text, characters, Side::Left), characters, Side::Right)
}

fn stripped(call: &Call, sides: &[Side]) -> Result<Value> {
    let [characters] = call.arguments(["chars"])?;
    let characters = characters.optional_str()?;
    let text = call.subject().str()?;
    Ok(sides.iter().fold(text, |text, side| strip_side(text, characters, *side)).into())
}

fn without(call: &Call, remove: for<'a> fn(&'a str, &str) -> Option<&'a str>) -> Result<Value> {
    let text = call.subject().str()?;
    Ok(remove(text, call.arguments(["affix"])?[0].str()?).unwrap_or(text).into())
}

/// A negative `count` replaces all.
pub fn replace(text: &str, old: &str, new: &str, count: i128) -> Result<String> {
    let count = usize::try_from(count).unwrap_or(usize::MAX);
    if new.len() > old.len() {
        let growth = text.matches(old).take(count).count().saturating_mul(new.len() - old.len());
        limits::check_text(text.len().saturating_add(growth))?;
    }
    Ok(text.replacen(old, new, count))
}

fn replaced(call: &Call) -> Result<Value> {
    let [old, new, count] = call.arguments(["old", "new", "count"])?;
    replace(call.subject().str()?, old.str()?, new.str()?, count.int_or(-1)?).map(Value::from)
}

/// What is looked for, and `text[start:end]` with its position unless it starts past its end.
fn window<'a>(call: &Call<'a>) -> Result<(Argument<'a>, Option<(usize, &'a str)>)> {
    let [wanted, start, end] = call.arguments(["sub", "start", "end"])?;
    let text = call.subject().str()?;
    let length = text.chars().count();
    let place = |index: i128| size(if index < 0 { index + length as i128 } else { index });
    let (start, end) = (place(start.int_or(0)?), place(end.int_or(i128::MAX)?).min(length));
    let offset = |index| text.char_indices().nth(index).map_or(text.len(), |(offset, _)| offset);
    Ok((wanted, (start <= end).then(|| (start, &text[offset(start)..offset(end)]))))
}

fn find(call: &Call, side: Side) -> Result<Option<usize>> {
    let (wanted, window) = window(call)?;
    let wanted = wanted.str()?;
    Ok(window.and_then(|(start, text)| {
        let offset = if side == Side::Left { text.find(wanted) } else { text.rfind(wanted) };
        Some(start + text[..offset?].chars().count())
    }))
}

fn count(call: &Call) -> Result<Value> {
    let (wanted, window) = window(call)?;
    let wanted = wanted.str()?;
    Ok(window.map_or(0, |(_, text)| text.matches(wanted).count()).into())
}

fn has_affix(call: &Call, has: fn(&str, &str) -> bool) -> Result<Value> {
    let (wanted, window) = window(call)?;
    let affixes = match wanted.required()? {
        Value::Tuple(affixes) => strings(affixes)?,
        _ => vec![wanted.str()?],
    };
    Ok(window.is_some_and(|(_, text)| affixes.iter().any(|affix| has(text, affix))).into())
}

fn strings(items: &[Value]) -> Result<Vec<&str>> {
    let refuse = |index, item: &Value| {
        format!("sequence item {index}: expected str instance, {} found", item.type_name()).into()
    };
    let items = items.iter().enumerate();
    items.map(|(index, item)| item.as_str().ok_or_else(|| refuse(index, item))).collect()
}

fn joined(call: &Call) -> Result<Value> {
    let items = iterate(call.arguments(["iterable"])?[0].required()?)?;
    join(&strings(&items)?, call.subject().str()?).map(Value::from)
}

fn codec(call: &Call) -> Result<Codec> {
    Ok(Codec::named(call.arguments(["encoding", "errors"])?[0].str_or("utf-8")?)?)
}

fn bytes<'a>(call: &Call<'a>) -> Result<&'a [u8]> {
    Ok(&call.input.as_object::<Bytes>().ok_or("not bytes")?.0)
}

fn encode(call: &Call) -> Result<Value> {
    let (codec, text) = (codec(call)?, call.subject().str()?);
    let stand_in = match call.argument(1, "errors").str_or("strict")? {
        "ignore" => "",
        "replace" => "?",
        _ => return Ok(Value::object(Bytes(codec.encode(text)?))),
    };
    let encodable = text.replace(|it: char| codec.encode(&it.to_string()).is_err(), stand_in);
    Ok(Value::object(Bytes(codec.encode(&encodable)?)))
}

fn translate(call: &Call) -> Result<Value> {
    let table = call.arguments(["table"])?[0].map()?;
    let mut text = String::new();
    for character in call.subject().str()?.chars() {
        match table.get(&code(character)) {
            None => text.push(character),
            Some(Value::Null) => {}
            Some(Value::Str(replacement)) => text.push_str(replacement),
            Some(number) => text.push(super::specification::character(number)?),
        }
        limits::check_text(text.len())?;
    }
    Ok(text.into())
}

fn code(character: char) -> Value {
    u32::from(character).into()
}

fn translation_table(call: &Call) -> Result<Value> {
    let [from, to, removed] = call.arguments(["x", "y", "z"])?;
    let table: Map = if to.value.is_none() {
        let as_code = |name: &Value| name.as_str().and_then(|it| it.chars().next()).map(code);
        let entry = |(name, value): (&Value, &Value)| {
            Ok((as_code(name).map_or(key(name), Ok)?, value.clone()))
        };
        from.map()?.iter().map(entry).collect::<Result<_>>()?
    } else if from.str()?.chars().count() == to.str()?.chars().count() {
        let removals = removed.str_or("")?.chars().map(|character| (code(character), Value::Null));
        from.str()?.chars().map(code).zip(to.str()?.chars().map(code)).chain(removals).collect()
    } else {
        return Err("the first two maketrans arguments must have equal length".into());
    };
    Ok(Value::Map(Arc::new(table)))
}
