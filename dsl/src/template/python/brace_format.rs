//! Python's `str.format`.

use super::specification::{Align, Specification, character, converted, take_number, take_one_of};
use super::{attribute, dates, item, text};
use crate::settings::Release;
use crate::template::{Call, Error, Result, limits};
use crate::value::{Map, Value};

/// The call's input is the format.
pub fn brace_format(call: &Call, positional: &[Value], named: &Map) -> Result<Value> {
    let mut fields = Fields { positional, named, used: 0, release: call.renderer.release() };
    fields.fill(call.subject().str()?, 0).map(Value::from)
}

struct Fields<'a> {
    positional: &'a [Value],
    named: &'a Map,
    /// How many fields without a name there have been.
    used: usize,
    release: &'a Release,
}

impl Fields<'_> {
    fn fill(&mut self, mut rest: &str, depth: usize) -> Result<String> {
        if depth > 2 {
            return Err("Max string recursion exceeded".into());
        }
        let mut text = String::new();
        while let Some(start) = rest.find(['{', '}']) {
            text += &rest[..start];
            rest = &rest[start..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                text += &rest[..1];
                rest = &rest[2..];
                continue;
            }
            let end = end_of_field(rest)
                .ok_or_else(|| format!("Single '{}' encountered in format string", &rest[..1]))?;
            text += &self.field(&rest[1..end], depth)?;
            rest = &rest[end + 1..];
            limits::check_text(text.len())?;
        }
        Ok(text + rest)
    }

    fn field(&mut self, field: &str, depth: usize) -> Result<String> {
        let (reference, layout) = field.split_once(':').unwrap_or((field, ""));
        let value = match reference.split_once('!') {
            Some((reference, conversion)) => {
                converted(&self.value(reference)?, conversion.parse().unwrap_or('?'))?.into()
            }
            None => self.value(reference)?,
        };
        lay_out(&value, &self.fill(layout, depth + 1)?)
    }

    fn value(&mut self, reference: &str) -> Result<Value> {
        let (name, mut steps) =
            reference.split_at(reference.find(['.', '[']).unwrap_or(reference.len()));
        self.used += usize::from(name.is_empty());
        let position = if name.is_empty() { Some(self.used - 1) } else { name.parse().ok() };
        let mut value = match position {
            Some(position) => (self.positional.get(position))
                .ok_or_else(|| format!("Replacement index {position} out of range"))?,
            None => self.named.get(name).ok_or_else(|| format!("KeyError: '{name}'"))?,
        }
        .clone();
        while let Some(opener) = take_one_of(&mut steps, ".[") {
            let key;
            if opener == '[' {
                (key, steps) = steps.split_once(']').ok_or("Missing ']' in format string")?;
                let key = key.parse().map_or_else(|_| key.into(), Value::Int);
                value = item(&value, &key, self.release)?;
            } else {
                (key, steps) = steps.split_at(steps.find(['.', '[']).unwrap_or(steps.len()));
                value = attribute(&value, &key.into(), self.release)?;
            }
        }
        value.present().cloned()
    }
}

/// The offset of the brace that closes the one with which `text` starts.
fn end_of_field(text: &str) -> Option<usize> {
    let mut depth = 0_isize;
    let end = text.bytes().position(|byte| {
        depth += isize::from(byte == b'{') - isize::from(byte == b'}');
        depth <= 0
    });
    end.filter(|end| *end > 0)
}

fn alignment(symbol: char) -> Option<Align> {
    match symbol {
        '<' => Some(Align::Left),
        '>' => Some(Align::Right),
        '^' => Some(Align::Center),
        '=' => Some(Align::AfterSign),
        _ => None,
    }
}

/// The specification, and what is left for the type.
fn parse<'a>(layout: &'a str, value: &Value) -> (Specification, &'a str) {
    let mut characters = layout.chars();
    let fill = characters.next().filter(|_| characters.as_str().starts_with(['<', '>', '^', '=']));
    let mut rest = if fill.is_some() { characters.as_str() } else { layout };
    let align = take_one_of(&mut rest, "<>^=").and_then(alignment);
    let plus = take_one_of(&mut rest, "+- ").filter(|sign| *sign != '-');
    let is_alternate = take_one_of(&mut rest, "#").is_some();
    let zero = take_one_of(&mut rest, "0");
    let specification = Specification {
        fill: fill.or(zero),
        align: align.or(zero.filter(|_| value.as_str().is_none()).map(|_| Align::AfterSign)),
        plus,
        is_alternate,
        width: take_number(&mut rest).unwrap_or(0),
        separator: take_one_of(&mut rest, ",_"),
        precision: take_one_of(&mut rest, ".").and_then(|_| take_number(&mut rest)),
    };
    (specification, rest)
}

fn lay_out(value: &Value, layout: &str) -> Result<String> {
    if layout.is_empty() {
        return Ok(text(value)?.to_string());
    }
    if let Some(text) = dates::format(value, layout) {
        return Ok(text);
    }
    let (specification, kind) = parse(layout, value);
    let letter = kind.chars().next();
    match (kind, value.as_str(), value.as_integer().as_deref(), value.as_float()) {
        ("" | "s", Some(text), ..) => specification.text(text),
        ("c", _, Some(_), _) => specification.text(&character(value)?.to_string()),
        ("" | "b" | "d" | "n" | "o" | "x" | "X", _, Some(_), _)
            if specification.precision.is_some() =>
        {
            Err("Precision not allowed in integer format specifier".into())
        }
        ("" | "n", _, Some(number), _) => specification.integer(number, 'd'),
        ("b" | "d" | "o" | "x" | "X", _, Some(number), _) => {
            specification.integer(number, letter.unwrap_or('d'))
        }
        ("" | "e" | "E" | "f" | "F" | "g" | "G" | "n" | "%", .., Some(number)) => {
            specification.float(number, letter)
        }
        _ => Err(Error::new(format!(
            "Unknown format code '{layout}' for object of type '{}'",
            value.type_name()
        ))),
    }
}
