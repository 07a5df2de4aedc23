//! Python's `format % values`.

use std::slice::Iter;

use super::size;
use super::specification::{Align, Specification, character, converted, take_number, take_one_of};
use crate::template::{Result, limits};
use crate::value::Value;

/// `values` is a tuple of plain values, a map of them, or one.
pub fn percent_format(format: &str, values: &Value) -> Result<String> {
    percent_format_or(format, values, None)
}

/// `undefined` is what `%r` shows of an undefined value, which is otherwise an error.
pub fn percent_format_or(format: &str, values: &Value, undefined: Option<&str>) -> Result<String> {
    let mut unused = match values {
        Value::Tuple(items) => items.iter(),
        one => std::slice::from_ref(one).iter(),
    };
    let (mut text, mut rest) = (String::new(), format);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        rest = after;
        match take_one_of(&mut rest, "%") {
            Some(percent) => text.push(percent),
            None => {
                let (value, kind, specification) = field(&mut rest, values, &mut unused)?;
                text += &match undefined.filter(|_| kind == 'r' && value.is_undefined()) {
                    Some(shown) => specification.text(shown)?,
                    None => lay_out(value, kind, &specification)?,
                };
            }
        }
        limits::check_text(text.len())?;
    }
    if unused.next().is_some() && !matches!(values, Value::Map(_) | Value::List(_)) {
        return Err("not all arguments converted during string formatting".into());
    }
    Ok(text + rest)
}

fn next<'a>(unused: &mut Iter<'a, Value>) -> Result<&'a Value> {
    Ok(unused.next().ok_or("not enough arguments for format string")?)
}

/// Reads the field that `rest` starts with, after its `%`: its value, its type and its layout.
fn field<'a>(
    rest: &mut &str,
    values: &'a Value,
    unused: &mut Iter<'a, Value>,
) -> Result<(&'a Value, char, Specification)> {
    let mut named = None;
    if let Some(after) = rest.strip_prefix('(') {
        let name;
        (name, *rest) = after.split_once(')').ok_or("incomplete format key")?;
        let map = values.as_map().ok_or("format requires a mapping")?;
        named = Some(map.get(name).ok_or_else(|| format!("KeyError: '{name}'"))?);
    }
    let flags: String = std::iter::from_fn(|| take_one_of(rest, "-+ #0")).collect();
    let width = amount(rest, unused)?;
    let precision = take_one_of(rest, ".").map(|_| amount(rest, unused)).transpose()?;
    take_one_of(rest, "hlL");
    let kind = take_one_of(rest, "sradiuoxXeEfFgGc").ok_or_else(|| match rest.chars().next() {
        Some(other) => format!("unsupported format character '{other}'"),
        None => "incomplete format".into(),
    })?;
    let align = match flags.contains('0') && !"srac".contains(kind) {
        _ if flags.contains('-') || width < 0 => Align::Left,
        true => Align::AfterSign,
        false => Align::Right,
    };
    let specification = Specification {
        fill: (align == Align::AfterSign).then_some('0'),
        align: Some(align),
        plus: ['+', ' '].into_iter().find(|flag| flags.contains(*flag)),
        is_alternate: flags.contains('#'),
        width: size(width.saturating_abs()),
        separator: None,
        precision: precision.map(size),
    };
    Ok((named.map_or_else(|| next(unused), Ok)?, kind, specification))
}

/// A width or a precision, written out or given as `*`.
fn amount(rest: &mut &str, unused: &mut Iter<Value>) -> Result<i128> {
    match take_one_of(rest, "*") {
        Some(_) => Ok(next(unused)?.as_int().ok_or("* wants int")?),
        None => Ok(take_number(rest).unwrap_or(0) as i128),
    }
}

fn lay_out(value: &Value, kind: char, specification: &Specification) -> Result<String> {
    let requires =
        |wanted| format!("%{kind} format: {wanted} is required, not {}", value.type_name());
    match (kind, value.present()?) {
        ('s' | 'r' | 'a', _) => specification.text(&converted(value, kind)?),
        ('c', Value::Str(text)) if text.chars().count() == 1 => specification.text(text),
        ('c', _) => specification.text(&character(value)?.to_string()),
        ('d' | 'i' | 'u', Value::Float(number)) => {
            let whole = Value::truncated(*number).ok_or_else(|| requires("a real number"))?;
            lay_out(&whole, kind, specification)
        }
        ('d' | 'i' | 'u', _) => specification
            .integer(&*value.as_integer().ok_or_else(|| requires("a real number"))?, 'd'),
        ('o' | 'x' | 'X', _) => {
            specification.integer(&*value.as_integer().ok_or_else(|| requires("an integer"))?, kind)
        }
        _ => specification
            .float(value.as_float().ok_or_else(|| requires("a real number"))?, Some(kind)),
    }
}
