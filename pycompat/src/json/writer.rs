//! `json.dumps`, on one line.

use std::fmt::Write;

use serde_json::Value as Json;

use super::wide_number;
use crate::codec;

/// Which characters beyond ASCII are written as `\uXXXX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    /// `ensure_ascii=True`.
    All,
    /// Only those that would keep the JSON from being UTF-8.
    Surrogates,
    /// `ensure_ascii=False`.
    None,
}

/// As `json.dumps` writes by default: ASCII, with a space after each comma and colon.
pub fn dumps(json: &Json) -> String {
    let mut out = String::new();
    push_value(&mut out, json, [", ", ": "], Escape::All);
    out
}

/// UTF-8 with no spaces, as serde_json writes.
pub fn to_string(json: &Json) -> String {
    let mut out = String::new();
    push_value(&mut out, json, [",", ":"], Escape::Surrogates);
    out
}

fn push_value(out: &mut String, json: &Json, separators: [&str; 2], escape: Escape) {
    let [comma, colon] = separators;
    if let Some(spelling) = wide_number(json) {
        return *out += spelling;
    }
    match json {
        Json::String(text) => push_string(out, text, escape),
        Json::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                *out += if index > 0 { comma } else { "" };
                push_value(out, item, separators, escape);
            }
            out.push(']');
        }
        Json::Object(members) => {
            out.push('{');
            for (index, (key, item)) in members.iter().enumerate() {
                *out += if index > 0 { comma } else { "" };
                push_string(out, key, escape);
                *out += colon;
                push_value(out, item, separators, escape);
            }
            out.push('}');
        }
        Json::Number(_) => *out += &crate::repr::json(json),
        _ => *out += &json.to_string(),
    }
}

/// Adds the text in quotes.
pub fn push_string(out: &mut String, text: &str, escape: Escape) {
    out.push('"');
    for code in codec::code_points(text) {
        match char::from_u32(code) {
            Some(special @ ('"' | '\\')) => out.extend(['\\', special]),
            Some('\n') => *out += "\\n",
            Some('\r') => *out += "\\r",
            Some('\t') => *out += "\\t",
            Some('\x08') => *out += "\\b",
            Some('\x0c') => *out += "\\f",
            Some(plain @ ' '..='~') => out.push(plain),
            Some(other @ '\x7f'..) if escape != Escape::All && other < codec::NUMBER_MARK => {
                out.push(other);
            }
            Some(other @ '\x7f'..) if escape == Escape::None => codec::push(out, other),
            Some(other) => {
                for unit in other.encode_utf16(&mut [0; 2]) {
                    _ = write!(out, "\\u{unit:04x}");
                }
            }
            None if escape == Escape::None => out.extend(codec::from_code_point(code)),
            None => _ = write!(out, "\\u{code:04x}"),
        }
    }
    out.push('"');
}
