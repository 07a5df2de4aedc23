//! Ansible's conversions of a given value to the type of its option.

use std::fmt;

use pycompat::{json, literal, parse_flag, repr};

use super::{Expand, Json, Kind};
use crate::module::Object;

/// Why a value cannot be converted.
pub struct Mismatch {
    pub subject: String,
    /// The name of the value's type in Python.
    pub given: String,
    pub wanted: &'static str,
    pub reason: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, given, wanted, reason } = self;
        write!(
            f,
            "{subject} is of type {given} and we were unable to convert to {wanted}: {reason}"
        )
    }
}

/// Converts the value of the option `name`.
pub fn coerce(name: &str, kind: Kind, value: &Json, expand: Expand) -> Result<Json, Mismatch> {
    let refusal = |subject, kind, value: &Json, reason| Mismatch {
        subject,
        given: type_name(value).into(),
        wanted: kind_name(kind),
        reason,
    };
    let converted = convert(kind, value, expand)
        .map_err(|reason| refusal(format!("argument '{name}'"), kind, value, reason))?;
    match (kind, converted) {
        (Kind::List(&element), Json::Array(items)) => (items.iter())
            .map(|item| {
                convert(element, item, expand).map_err(|reason| {
                    refusal(format!("Elements value for option '{name}'"), element, item, reason)
                })
            })
            .collect(),
        (_, converted) => Ok(converted),
    }
}

fn convert(kind: Kind, value: &Json, expand: Expand) -> Result<Json, String> {
    Ok(match kind {
        Kind::Str | Kind::Secret => to_text(value).into(),
        Kind::Choice(choices) => to_choice(value, choices).into(),
        Kind::Path => expand(&to_text(value)).into(),
        Kind::Bool => to_bool(value)?.into(),
        Kind::Int => to_int(value)?,
        Kind::Float => to_float(value)?.into(),
        Kind::Dict => to_dict(value)?.into(),
        Kind::List(_) => to_list(value)?.into(),
        Kind::Raw | Kind::Declined => value.clone(),
    })
}

fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Str | Kind::Secret | Kind::Choice(_) => "str",
        Kind::Path => "path",
        Kind::Bool => "bool",
        Kind::Int => "int",
        Kind::Float => "float",
        Kind::Dict => "dict",
        Kind::List(_) => "list",
        Kind::Raw | Kind::Declined => "raw",
    }
}

fn type_name(value: &Json) -> &'static str {
    match value {
        Json::Null => "NoneType",
        Json::Bool(_) => "bool",
        Json::Number(number) if number.is_f64() => "float",
        Json::Number(_) => "int",
        _ if json::wide_number(value).is_some_and(is_integer) => "int",
        _ if json::wide_number(value).is_some() => "float",
        Json::String(_) => "str",
        Json::Array(_) => "list",
        Json::Object(_) => "dict",
    }
}

fn wrong_type(value: &Json, wanted: &str) -> String {
    format!("<class '{}'> cannot be converted to a {wanted}", type_name(value))
}

fn to_text(value: &Json) -> String {
    if value.is_null() { String::new() } else { repr::json_str(value) }
}

/// YAML has read a bare `yes` as a boolean, which stands for the one choice that means the same.
fn to_choice(value: &Json, choices: &[&str]) -> String {
    let text = to_text(value);
    if matches!(text.as_str(), "True" | "False") {
        let mut same = choices.iter().filter(|choice| parse_flag(choice) == parse_flag(&text));
        if let (Some(choice), None) = (same.next(), same.next()) {
            return (*choice).into();
        }
    }
    text
}

pub(super) fn to_bool(value: &Json) -> Result<bool, String> {
    let flag = match value {
        Json::Bool(flag) => Some(*flag),
        Json::String(text) => parse_flag(text),
        Json::Number(number) => number.as_f64().and_then(|number| parse_flag(&number.to_string())),
        _ => return Err(wrong_type(value, "bool")),
    };
    flag.ok_or_else(|| {
        format!(
            "The value '{}' is not a valid boolean. Valid booleans include: \
             'y', 'yes', 'on', '1', 'true', 't', 1, 'n', 'no', 'off', '0', 'false', 'f', 0",
            repr::json_str(value)
        )
    })
}

fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Of any size. Whether the option's own type can hold it is found when it is taken.
fn to_int(value: &Json) -> Result<Json, String> {
    // Up to here a float holds every integer.
    const EXACT: f64 = (1_u64 << 53) as f64;
    let text = repr::json_str(value).replace('_', "");
    let text = text.trim().strip_prefix('+').unwrap_or(text.trim());
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    if is_integer(whole) && fraction.bytes().all(|digit| digit == b'0') {
        return Ok(json::integer(whole));
    }
    let is_whole = |float: &f64| float.fract() == 0.0 && (value.is_f64() || float.abs() < EXACT);
    (to_float(value).ok().filter(is_whole).map(|float| json::integer(&format!("{float:.0}"))))
        .ok_or_else(|| format!("\"{}\" cannot be converted to an int", repr::json(value)))
}

fn to_float(value: &Json) -> Result<f64, String> {
    let float = match value {
        Json::Bool(flag) => Some(f64::from(*flag)),
        Json::String(_) => repr::json_str(value).trim().parse().ok(),
        _ => value.as_f64(),
    };
    float.filter(|float| float.is_finite()).ok_or_else(|| wrong_type(value, "float"))
}

fn to_list(value: &Json) -> Result<Vec<Json>, String> {
    match value {
        Json::Array(items) => Ok(items.clone()),
        Json::String(_) => Ok(repr::json_str(value).split(',').map(Json::from).collect()),
        Json::Number(_) | Json::Bool(_) => Ok(vec![repr::json_str(value).into()]),
        _ => Err(wrong_type(value, "list")),
    }
}

fn to_dict(value: &Json) -> Result<Object, String> {
    match value {
        Json::Object(entries) => Ok(entries.clone()),
        Json::String(text) if text.starts_with('{') => {
            match json::parse(text).ok().or_else(|| literal::to_json(text)) {
                Some(Json::Object(entries)) => Ok(entries),
                _ => Err("unable to evaluate string as dictionary".into()),
            }
        }
        Json::String(text) if text.contains('=') => (fields(text).iter())
            .map(|field| field.split_once('=').map(|(key, value)| (key.into(), value.into())))
            .collect::<Option<_>>()
            .ok_or_else(|| "unable to evaluate string in the \"key=value\" format".into()),
        Json::String(_) => Err("dictionary requested, could not parse JSON or key=value".into()),
        _ => Err(wrong_type(value, "dict")),
    }
}

/// Splits at the commas and spaces outside quotes.
fn fields(text: &str) -> Vec<String> {
    let (mut fields, mut field, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = text.trim().chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => field.extend(characters.next()),
            '\'' | '"' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            ',' | ' ' if quote.is_none() => fields.push(std::mem::take(&mut field)),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields.retain(|field| !field.is_empty());
    fields
}
