//! `json.loads`.

use serde_json::{Map, Value as Json};

use super::{float, integer};
use crate::codec;

const MAX_DEPTH: usize = 200;
const MAX_ITEMS: usize = 4_000_000;
const NOT_FINITE: [(&str, f64); 3] =
    [("NaN", f64::NAN), ("Infinity", f64::INFINITY), ("-Infinity", f64::NEG_INFINITY)];

type Result<T> = std::result::Result<T, String>;

/// Whether a string may hold a raw tab, line break or the like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ControlCharacters {
    Refused,
    Allowed,
}

pub fn parse(text: &str) -> Result<Json> {
    parse_with(text, ControlCharacters::Refused)
}

pub fn parse_bytes(bytes: &[u8]) -> Result<Json> {
    parse(&codec::from_bytes(bytes))
}

pub fn parse_with(text: &str, controls: ControlCharacters) -> Result<Json> {
    let mut reader = Reader { text, rest: text, controls, items: 0 };
    let value = reader.value(0)?;
    reader.skip_space();
    if reader.rest.is_empty() { Ok(value) } else { Err(reader.error("Extra data")) }
}

/// The value that the text starts with, and what follows it.
pub fn parse_start(text: &str) -> Result<(Json, &str)> {
    let mut reader = Reader { text, rest: text, controls: ControlCharacters::Refused, items: 0 };
    Ok((reader.value(0)?, reader.rest))
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    controls: ControlCharacters,
    /// Those of all its lists and maps so far.
    items: usize,
}

impl Reader<'_> {
    fn error(&self, cause: &str) -> String {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let line = read.split('\n').count();
        let column = read.chars().rev().take_while(|&character| character != '\n').count() + 1;
        format!("{cause}: line {line} column {column} (char {})", read.chars().count())
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r']);
    }

    /// Takes the token if it is next, white space aside.
    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str, complaint: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(complaint)) }
    }

    fn value(&mut self, depth: usize) -> Result<Json> {
        if depth > MAX_DEPTH {
            Err(self.error(&format!("Nested more than {MAX_DEPTH} deep")))
        } else if self.eat("\"") {
            self.string().map(Json::String)
        } else if self.eat("[") {
            Ok(self.items("]", |reader| reader.value(depth + 1))?.into())
        } else if self.eat("{") {
            Ok(Map::from_iter(self.items("}", |reader| reader.member(depth + 1))?).into())
        } else if self.eat("null") {
            Ok(Json::Null)
        } else if let Some(word) = ["true", "false"].into_iter().find(|word| self.eat(word)) {
            Ok((word == "true").into())
        } else if let Some((_, number)) = NOT_FINITE.into_iter().find(|(word, _)| self.eat(word)) {
            Ok(float(number))
        } else {
            self.number()
        }
    }

    fn items<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",", "Expecting ',' delimiter")?;
            }
            items.push(item(self)?);
            self.items += 1;
            if self.items > MAX_ITEMS {
                return Err(format!("the JSON has more than {MAX_ITEMS} items"));
            }
        }
        Ok(items)
    }

    fn member(&mut self, depth: usize) -> Result<(String, Json)> {
        self.expect("\"", "Expecting property name enclosed in double quotes")?;
        let key = self.string()?;
        self.expect(":", "Expecting ':' delimiter")?;
        Ok((key, self.value(depth)?))
    }

    fn number(&mut self) -> Result<Json> {
        let after_digits = |text| {
            str::strip_prefix(text, |next: char| next.is_ascii_digit())
                .map(|rest| rest.trim_start_matches(|next: char| next.is_ascii_digit()))
        };
        let unsigned = self.rest.strip_prefix('-').unwrap_or(self.rest);
        let rest = unsigned.strip_prefix('0').or_else(|| after_digits(unsigned));
        let rest = rest.ok_or_else(|| self.error("Expecting value"))?;
        let rest = rest.strip_prefix('.').and_then(after_digits).unwrap_or(rest);
        let exponent =
            rest.strip_prefix(['e', 'E']).map(|e| e.strip_prefix(['+', '-']).unwrap_or(e));
        let rest = exponent.and_then(after_digits).unwrap_or(rest);

        let digits = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        match digits.contains(['.', 'e', 'E']) {
            true => digits.parse().map(float).map_err(|_| self.error("Expecting value")),
            false => Ok(integer(digits)),
        }
    }

    /// The rest of a string whose opening quote has been read.
    fn string(&mut self) -> Result<String> {
        let strict = self.controls == ControlCharacters::Refused;
        let mut text = String::new();
        loop {
            let special = self.rest.find(|next| matches!(next, '"' | '\\') || strict && next < ' ');
            let plain;
            (plain, self.rest) =
                self.rest.split_at(special.ok_or_else(|| self.error("Unterminated string"))?);
            text += plain;
            match self.rest.split_at(1) {
                ("\"", rest) => {
                    self.rest = rest;
                    return Ok(text);
                }
                ("\\", _) => self.escape(&mut text)?,
                _ => return Err(self.error("Invalid control character at")),
            }
        }
    }

    fn escape(&mut self, text: &mut String) -> Result<()> {
        let character = match self.rest.as_bytes().get(1) {
            Some(&byte @ (b'"' | b'\\' | b'/')) => byte.into(),
            Some(b'b') => '\x08',
            Some(b'f') => '\x0c',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => {
                let units: Vec<u16> = std::iter::from_fn(|| self.code_unit()).collect();
                for decoded in char::decode_utf16(units.iter().copied()) {
                    match decoded.map_err(|lone| lone.unpaired_surrogate()) {
                        Ok(character) => codec::push(text, character),
                        Err(surrogate) => text.extend(codec::from_code_point(surrogate.into())),
                    }
                }
                return if units.is_empty() { Err(self.error("Invalid \\escape")) } else { Ok(()) };
            }
        };
        text.push(character);
        self.rest = &self.rest[2..];
        Ok(())
    }

    fn code_unit(&mut self) -> Option<u16> {
        let (digits, rest) = self.rest.strip_prefix("\\u")?.split_at_checked(4)?;
        let unit = u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
        self.rest = rest;
        Some(unit)
    }
}
