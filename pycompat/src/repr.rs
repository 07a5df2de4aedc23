//! `repr` of floats, strings and what JSON holds.

use serde_json::Value as Json;

use crate::json::wide_number;

/// Python's `str`.
pub fn json_str(value: &Json) -> String {
    value.as_str().filter(|_| wide_number(value).is_none()).map_or_else(|| json(value), Into::into)
}

pub fn json(value: &Json) -> String {
    if let Some(spelling) = wide_number(value) {
        return spelling.replace("Infinity", "inf").to_lowercase();
    }
    match value {
        Json::Null => "None".into(),
        Json::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        Json::Number(number) => {
            number.as_f64().filter(|_| number.is_f64()).map_or_else(|| number.to_string(), float)
        }
        Json::String(text) => string(text),
        Json::Array(items) => {
            format!("[{}]", items.iter().map(json).collect::<Vec<_>>().join(", "))
        }
        Json::Object(entries) => {
            let entry = |(key, value): (&String, _)| format!("{}: {}", string(key), json(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
    }
}

/// The shortest digits that read back as the same float, with an exponent outside 1e-4..1e16.
pub fn float(number: f64) -> String {
    if !number.is_finite() {
        return number.to_string().to_lowercase();
    }
    // Rust's `Debug` switches to an exponent at the same bounds, but spells it differently.
    let text = format!("{number:?}");
    match text.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent))) => format!("{digits}e{exponent:+03}"),
        _ => text,
    }
}

pub fn string(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut out = String::from(quote);
    for code in crate::codec::code_points(text) {
        let Some(character) = char::from_u32(code) else {
            out += &format!("\\u{code:04x}");
            continue;
        };
        match character {
            '\\' => out += "\\\\",
            '\n' => out += "\\n",
            '\r' => out += "\\r",
            '\t' => out += "\\t",
            _ if character == quote => out.extend(['\\', quote]),
            _ if is_printable(character) => out.push(character),
            '\0'..='\u{ff}' => out += &format!("\\x{code:02x}"),
            '\0'..='\u{ffff}' => out += &format!("\\u{code:04x}"),
            _ => out += &format!("\\U{code:08x}"),
        }
    }
    out.push(quote);
    out
}

/// Rust escapes the same categories as Python, and also a combining mark that starts a string.
fn is_printable(character: char) -> bool {
    match character {
        ..='\x7f' => !character.is_ascii_control(),
        _ => format!("a{character}").escape_debug().nth(1) == Some(character),
    }
}
