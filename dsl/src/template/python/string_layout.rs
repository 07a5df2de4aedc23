//! The methods of strings that concern case, padding and kinds of characters.

use pycompat::text::{is_decimal, is_identifier, is_space};

use super::{repeat, size};
use crate::template::{Call, Function, Result, limits};
use crate::value::Value;

pub const METHODS: &[Function] = &[
    Function::new("lower", |call| with(call, str::to_lowercase)),
    Function::new("upper", |call| with(call, str::to_uppercase)),
    Function::new("casefold", |call| with(call, |text| text.to_lowercase().replace('ß', "ss"))),
    Function::new("capitalize", |call| with(call, capitalize)),
    Function::new("title", |call| with(call, title)),
    Function::new("swapcase", |call| with(call, swap_case)),
    Function::new("center", |call| padded(call, center)),
    Function::new("ljust", |call| padded(call, |text, width, fill| pad(text, width, fill, |_| 0))),
    Function::new("rjust", |call| {
        padded(call, |text, width, fill| pad(text, width, fill, |all| all))
    }),
    Function::new("zfill", fill_with_zeros),
    Function::new("expandtabs", expand_tabs),
    Function::new("isalnum", |call| is_all(call, char::is_alphanumeric)),
    Function::new("isalpha", |call| is_all(call, char::is_alphabetic)),
    Function::new("isdecimal", |call| is_all(call, is_decimal)),
    Function::new("isdigit", |call| {
        is_all(call, |it| is_decimal(it) || RAISED_DIGITS.contains(it))
    }),
    Function::new("isnumeric", |call| is_all(call, char::is_numeric)),
    Function::new("isspace", |call| is_all(call, is_space)),
    Function::new("isascii", |call| with(call, str::is_ascii)),
    Function::new("islower", |call| with(call, is_lower)),
    Function::new("isupper", |call| with(call, is_upper)),
    Function::new("istitle", |call| {
        with(call, |text| text.contains(is_cased) && title(text) == text)
    }),
    Function::new("isidentifier", |call| with(call, is_identifier)),
    Function::new("isprintable", |call| {
        with(call, |text| !text.contains(|it: char| it.is_control() || is_space(it) && it != ' '))
    }),
];

const RAISED_DIGITS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉";

fn with<T: Into<Value>>(call: &Call, method: fn(&str) -> T) -> Result<Value> {
    call.arguments([])?;
    Ok(method(call.subject().str()?).into())
}

fn is_all(call: &Call, is_of_the_kind: fn(char) -> bool) -> Result<Value> {
    call.arguments([])?;
    let text = call.subject().str()?;
    Ok((!text.is_empty() && text.chars().all(is_of_the_kind)).into())
}

fn is_cased(character: char) -> bool {
    character.is_lowercase() || character.is_uppercase()
}

pub fn is_lower(text: &str) -> bool {
    text.contains(is_cased) && !text.contains(char::is_uppercase)
}

pub fn is_upper(text: &str) -> bool {
    text.contains(is_cased) && !text.contains(char::is_lowercase)
}

pub fn capitalize(text: &str) -> String {
    let mut characters = text.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.collect::<String>() + &characters.as_str().to_lowercase()
}

fn title(text: &str) -> String {
    text.split_inclusive(|character| !is_cased(character)).map(capitalize).collect()
}

fn swap_case(text: &str) -> String {
    let swap = |it: char| match it.is_lowercase() {
        true => it.to_uppercase().to_string(),
        false => it.to_lowercase().to_string(),
    };
    text.chars().map(swap).collect()
}

/// `on_the_left` says how much of the padding goes before the text.
pub fn pad(
    text: &str,
    width: usize,
    fill: char,
    on_the_left: impl Fn(usize) -> usize,
) -> Result<String> {
    let padding = width.saturating_sub(text.chars().count());
    let (fill, left) = (fill.to_string(), on_the_left(padding));
    Ok(repeat(&fill, left)? + text + &repeat(&fill, padding - left)?)
}

pub fn center(text: &str, width: usize, fill: char) -> Result<String> {
    pad(text, width, fill, |padding| padding / 2 + (padding & width & 1))
}

fn padded(call: &Call, method: fn(&str, usize, char) -> Result<String>) -> Result<Value> {
    let [width, fill] = call.arguments(["width", "fillchar"])?;
    let fill = (fill.str_or(" ")?.parse::<char>())
        .map_err(|_| "The fill character must be exactly one character long")?;
    method(call.subject().str()?, size(width.int()?), fill).map(Value::from)
}

fn fill_with_zeros(call: &Call) -> Result<Value> {
    let (text, width) = (call.subject().str()?, size(call.arguments(["width"])?[0].int()?));
    let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    Ok((sign.to_owned() + &pad(digits, width.saturating_sub(sign.len()), '0', |all| all)?).into())
}

fn expand_tabs(call: &Call) -> Result<Value> {
    let width = size(call.arguments(["tabsize"])?[0].int_or(8)?);
    let (mut text, mut column) = (String::new(), 0_usize);
    for character in call.subject().str()?.chars() {
        if character == '\t' {
            text += &repeat(" ", column.checked_rem(width).map_or(0, |used| width - used))?;
            limits::check_text(text.len())?;
        } else {
            text.push(character);
        }
        column = if matches!(character, '\t' | '\n' | '\r') { 0 } else { column + 1 };
    }
    Ok(text.into())
}
