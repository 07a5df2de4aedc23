//! Python's `json.loads`, which unlike serde_json reads `NaN` and integers of more than 64 bits.

use crate::template::{Error, Result, limits};
use crate::value::{Map, Value};

const MAX_DEPTH: usize = 200;

/// Whether a string may hold a raw tab, line break or the like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ControlCharacters {
    Refused,
    Allowed,
}

/// None of the strings is trusted.
pub fn read_json(text: &str) -> Result<Value> {
    read(text, ControlCharacters::Refused)
}

pub fn read(text: &str, controls: ControlCharacters) -> Result<Value> {
    let mut reader = Reader { text, rest: text, controls, items: 0 };
    let value = reader.value(0)?;
    reader.skip_space();
    if reader.rest.is_empty() { Ok(value) } else { Err(reader.error("Extra data")) }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    controls: ControlCharacters,
    /// Those of all its lists and maps so far.
    items: usize,
}

impl Reader<'_> {
    fn error(&self, cause: &str) -> Error {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let line = read.split('\n').count();
        let column = read.chars().rev().take_while(|&character| character != '\n').count() + 1;
        format!("{cause}: line {line} column {column} (char {})", read.chars().count()).into()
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

    fn value(&mut self, depth: usize) -> Result<Value> {
        const WORDS: [(&str, Value); 6] = [
            ("null", Value::Null),
            ("true", Value::Bool(true)),
            ("false", Value::Bool(false)),
            ("NaN", Value::Float(f64::NAN)),
            ("Infinity", Value::Float(f64::INFINITY)),
            ("-Infinity", Value::Float(f64::NEG_INFINITY)),
        ];
        if depth > MAX_DEPTH {
            Err(self.error(&format!("Nested more than {MAX_DEPTH} deep")))
        } else if self.eat("\"") {
            self.string()
        } else if self.eat("[") {
            Ok(self.items("]", |reader| reader.value(depth + 1))?.into())
        } else if self.eat("{") {
            Ok(Map::from_iter(self.items("}", |reader| reader.member(depth + 1))?).into())
        } else if let Some((_, value)) = WORDS.into_iter().find(|(word, _)| self.eat(word)) {
            Ok(value)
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
            limits::check_items(self.items)?;
        }
        Ok(items)
    }

    fn member(&mut self, depth: usize) -> Result<(Value, Value)> {
        self.expect("\"", "Expecting property name enclosed in double quotes")?;
        let key = self.string()?;
        self.expect(":", "Expecting ':' delimiter")?;
        Ok((key, self.value(depth)?))
    }

    fn number(&mut self) -> Result<Value> {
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
        let number = match digits.contains(['.', 'e', 'E']) {
            true => digits.parse().map(Value::Float).ok(),
            false => digits.parse().map(Value::Int).ok(),
        };
        let number = number.ok_or_else(|| self.error("Integer of more than 128 bits"))?;
        self.rest = rest;
        Ok(number)
    }

    /// The rest of a string whose opening quote has been read.
    fn string(&mut self) -> Result<Value> {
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
                    return Ok(text.into());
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
                *text += &String::from_utf16_lossy(&units);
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

#[cfg(test)]
mod tests {
    use super::read_json;
    use crate::template::ansible::{JsonStyle, write_json};

    #[test]
    fn reads_all_that_serde_reads_and_what_it_reads_writes_back() {
        let pieces = [
            "[", "]", "{", "}", ",", ":", "\"", "\"é\"", "\\", "\\u00e9", "1", "0", "-", ".", "e",
            " ", "null", "\n",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            match read_json(&text) {
                Err(_) => {
                    assert!(serde_json::from_str::<serde_json::Value>(&text).is_err(), "{text}")
                }
                Ok(value) => {
                    let written = write_json(&value, &JsonStyle::NICE).unwrap();
                    assert_eq!(read_json(&written).unwrap(), value, "{text}");
                }
            }
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(read_json(&"[".repeat(100_000)).unwrap_err().message.contains("Nested"));
    }
}
