//! The filters that make text.

use pycompat::text::{is_space, splitlines};

use super::{pretty, wrap};
use crate::template::finish::{Stage, finish};
use crate::template::python::{self, made_from};
use crate::template::{Accepts, Call, Function, Result, limits};
use crate::value::Value;

pub const FILTERS: &[Function] = &[
    Function::new("string", |call| changed(call, str::to_owned)),
    Function::new("lower", |call| changed(call, str::to_lowercase)),
    Function::new("upper", |call| changed(call, str::to_uppercase)),
    Function::new("capitalize", |call| changed(call, python::capitalize)),
    Function::new("title", |call| changed(call, title)),
    Function::new("trim", trim),
    Function::new("replace", replace),
    Function::new("format", format).accepting(Accepts::Missing),
    Function::new("center", center),
    Function::new("indent", indent),
    Function::new("truncate", truncate),
    Function::new("wordcount", count_words),
    Function::new("wordwrap", wrap::wordwrap),
    Function::new("pprint", pretty::pprint),
];

fn changed(call: &Call, change: fn(&str) -> String) -> Result<Value> {
    call.arguments([])?;
    Ok(made_from([call.input], change(&python::text(call.input)?)))
}

fn title(text: &str) -> String {
    let ends_word = |character| is_space(character) || "-({[<".contains(character);
    text.split_inclusive(ends_word).map(python::capitalize).collect()
}

fn trim(call: &Call) -> Result<Value> {
    let [characters] = call.arguments(["chars"])?;
    let set = characters.optional_str()?;
    let text = python::text(call.input)?;
    Ok(made_from([call.input].into_iter().chain(characters.value), python::strip(&text, set)))
}

fn replace(call: &Call) -> Result<Value> {
    let [old, new, count] = call.arguments(["old", "new", "count"])?;
    let sources = [call.input, old.required()?, new.required()?];
    let [text, old, new] = sources.map(python::text);
    Ok(made_from(sources, python::replace(&text?, &old?, &new?, count.int_or(-1)?)?))
}

fn format(call: &Call) -> Result<Value> {
    let values = match (call.positional, call.named.is_empty()) {
        (positional, true) => python::tuple(positional.to_vec()),
        ([], false) => call.named.clone().into(),
        _ => return Err("can't handle positional and keyword arguments at the same time".into()),
    };
    let values = finish(&values, Stage::Decrypted)?;
    let undefined = call.renderer.release().shows_own_classes.then_some("AnsibleUndefined()");
    python::percent_format_or(&python::text(call.input)?, &values, undefined).map(Value::from)
}

fn center(call: &Call) -> Result<Value> {
    let width = python::size(call.arguments(["width"])?[0].int_or(80)?);
    python::center(&python::text(call.input)?, width, ' ').map(Value::from)
}

fn indent(call: &Call) -> Result<Value> {
    let [width, first, blank] = call.arguments(["width", "first", "blank"])?;
    let margin = match width.value {
        Some(Value::Str(margin)) => margin.to_string(),
        _ => python::repeat(" ", python::size(width.int_or(4)?))?,
    };
    let text = call.subject().str()?.to_owned() + "\n";
    let mut indented = String::new();
    for (index, line) in splitlines(&text).enumerate() {
        let has_margin = if index == 0 {
            first.flag_or(false)
        } else {
            blank.flag_or(false) || !line.is_empty()
        };
        indented.extend([
            if index == 0 { "" } else { "\n" },
            if has_margin { &margin } else { "" },
            line,
        ]);
        limits::check_text(indented.len())?;
    }
    Ok(indented.into())
}

fn truncate(call: &Call) -> Result<Value> {
    let [length, cuts_words, end, leeway] =
        call.arguments(["length", "killwords", "end", "leeway"])?;
    let (length, end) = (python::size(length.int_or(255)?), end.str_or("...")?);
    let room = (length.checked_sub(end.chars().count()))
        .ok_or_else(|| format!("expected length >= {}, got {length}", end.chars().count()))?;
    if python::length(call.input)? <= length.saturating_add(python::size(leeway.int_or(5)?)) {
        return Ok(call.input.clone());
    }
    let start: String = call.subject().str()?.chars().take(room).collect();
    let whole_words = start.rsplit_once(' ').filter(|_| !cuts_words.flag_or(false));
    Ok([whole_words.map_or(&*start, |(words, _)| words), end].concat().into())
}

fn count_words(call: &Call) -> Result<Value> {
    call.arguments([])?;
    let text = python::text(call.input)?;
    let parts = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    Ok(parts.filter(|word| !word.is_empty()).count().into())
}
