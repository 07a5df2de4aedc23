//! `ast.literal_eval`.

use std::iter::Peekable;
use std::str::Chars;

use serde_json::Value as Json;

use crate::number::{int_digits, parse_float};
use crate::{codec, json};

const MAX_VALUES: usize = 4_000_000;
/// Python refuses deeper literals too.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Python,
    /// `true`, `false` and `null` count too.
    PythonOrJson,
}

/// Tuples are lists, and bytes are text.
pub enum Literal {
    None,
    Bool(bool),
    /// A sign and digits, of any size, and their radix.
    Int(String, u32),
    Float(f64),
    Str(String),
    List(Vec<Self>),
    Set(Vec<Self>),
    Map(Vec<(Self, Self)>),
}

pub fn parse(text: &str, spelling: Spelling) -> Option<Literal> {
    let mut reader = Reader { rest: text, spelling, values: 0 };
    let (mut items, has_comma) = reader.items("", 0)?;
    if has_comma { Some(Literal::List(items)) } else { items.pop() }
}

/// Reads either spelling. Keys become text, as `json.dumps` makes them.
pub fn to_json(text: &str) -> Option<Json> {
    parse(text, Spelling::PythonOrJson)?.into_json()
}

impl Literal {
    fn into_json(self) -> Option<Json> {
        let entry = |(key, value): (Self, Self)| match key {
            Self::Str(key) => Some((key, value.into_json()?)),
            other => Some((json::to_string(&other.into_json()?), value.into_json()?)),
        };
        Some(match self {
            Self::None => Json::Null,
            Self::Bool(flag) => flag.into(),
            Self::Int(digits, 10) => json::integer(&digits),
            Self::Int(digits, radix) => {
                json::integer(&i128::from_str_radix(&digits, radix).ok()?.to_string())
            }
            Self::Float(number) => json::float(number),
            Self::Str(text) => text.into(),
            Self::List(items) | Self::Set(items) => {
                items.into_iter().map(Self::into_json).collect::<Option<_>>()?
            }
            Self::Map(entries) => {
                Json::Object(entries.into_iter().map(entry).collect::<Option<_>>()?)
            }
        })
    }
}

struct Reader<'a> {
    rest: &'a str,
    spelling: Spelling,
    values: usize,
}

impl Reader<'_> {
    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('#') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
    }

    /// An empty `token` stands for the end of the text.
    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        let rest =
            self.rest.strip_prefix(token).filter(|rest| !token.is_empty() || rest.is_empty());
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    /// The items up to `end`, and whether there was a comma.
    fn items(&mut self, end: &str, depth: usize) -> Option<(Vec<Literal>, bool)> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(self.value(depth)?);
            if !self.eat(",") {
                let has_comma = items.len() > 1;
                return self.eat(end).then_some((items, has_comma));
            }
        }
        let has_comma = !items.is_empty();
        Some((items, has_comma))
    }

    fn map_or_set(&mut self, depth: usize) -> Option<Literal> {
        let (mut entries, mut members) = (Vec::new(), Vec::new());
        while !self.eat("}") {
            match self.value(depth)? {
                Literal::List(_) | Literal::Set(_) | Literal::Map(_) => return None,
                key if self.eat(":") => entries.push((key, self.value(depth)?)),
                member => members.push(member),
            }
            if !self.eat(",") && !self.rest.starts_with('}') {
                return None;
            }
        }
        if members.is_empty() {
            return Some(Literal::Map(entries));
        }
        entries.is_empty().then_some(Literal::Set(members))
    }

    fn value(&mut self, depth: usize) -> Option<Literal> {
        self.values += 1;
        let depth =
            Some(depth + 1).filter(|depth| *depth <= MAX_DEPTH && self.values <= MAX_VALUES)?;
        if self.eat("[") {
            return Some(Literal::List(self.items("]", depth)?.0));
        }
        if self.eat("{") {
            return self.map_or_set(depth);
        }
        if self.eat("set()") {
            return Some(Literal::Set(Vec::new()));
        }
        if self.eat("(") {
            return match self.items(")", depth)? {
                (mut items, false) if items.len() == 1 => items.pop(),
                (items, _) => Some(Literal::List(items)),
            };
        }
        let strings: Vec<String> = std::iter::from_fn(|| self.string()).collect();
        if strings.is_empty() { self.word() } else { Some(Literal::Str(strings.concat())) }
    }

    fn string(&mut self) -> Option<String> {
        self.skip_blanks();
        let quoted = self.rest.trim_start_matches(['r', 'R', 'b', 'B', 'u', 'U']);
        let prefix = self.rest[..self.rest.len() - quoted.len()].to_ascii_lowercase();
        let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|it| quoted.starts_with(it))?;
        let inside = &quoted[quote.len()..];
        let mut characters = inside.char_indices();
        let end = loop {
            match characters.next()? {
                (_, '\n') if quote.len() == 1 => return None,
                (_, '\\') => drop(characters.next()),
                (index, _) if inside[index..].starts_with(quote) => break index,
                _ => {}
            }
        };
        let text = match prefix.as_str() {
            "r" | "br" | "rb" => inside[..end].to_owned(),
            "" | "b" | "u" => unescape(&inside[..end]).ok()?,
            _ => return None,
        };
        self.rest = &inside[end + quote.len()..];
        Some(text)
    }

    fn word(&mut self) -> Option<Literal> {
        let is_inside = |it: char| it.is_ascii_alphanumeric() || "_.+-".contains(it);
        let (word, rest) =
            self.rest.split_at(self.rest.find(|it| !is_inside(it)).unwrap_or(self.rest.len()));
        self.rest = rest;
        let digits = word.strip_prefix(['+', '-']).unwrap_or(word);
        match word {
            "True" | "False" => Some(Literal::Bool(word == "True")),
            "None" => Some(Literal::None),
            "true" | "false" | "null" if self.spelling == Spelling::PythonOrJson => {
                Some(word.parse().map_or(Literal::None, Literal::Bool))
            }
            _ if !digits.starts_with(|it: char| it.is_ascii_digit() || it == '.') => None,
            _ => match int_digits(word, 0) {
                Some((digits, radix)) => Some(Literal::Int(digits, radix)),
                None => {
                    parse_float(word).filter(|_| word.contains(['.', 'e', 'E'])).map(Literal::Float)
                }
            },
        }
    }
}

/// Resolves the escapes. One that Python does not know keeps its backslash.
pub fn unescape(content: &str) -> Result<String, String> {
    let mut text = String::with_capacity(content.len());
    let mut characters = content.chars().peekable();
    while let Some(character) = characters.next() {
        let Some(letter) = characters.next_if(|_| character == '\\') else {
            text.push(character);
            continue;
        };
        match letter {
            '\n' => {}
            '\\' | '\'' | '"' => text.push(letter),
            'a' => text.push('\x07'),
            'b' => text.push('\x08'),
            'f' => text.push('\x0c'),
            'n' => text.push('\n'),
            'r' => text.push('\r'),
            't' => text.push('\t'),
            'v' => text.push('\x0b'),
            'x' => text += &hexadecimal(&mut characters, letter, 2)?,
            'u' => text += &hexadecimal(&mut characters, letter, 4)?,
            'U' => text += &hexadecimal(&mut characters, letter, 8)?,
            '0'..='7' => text.extend(octal(&mut characters, letter)),
            'N' => return Err(r"\N{...} escapes are not supported".into()),
            _ => text.extend(['\\', letter]),
        }
    }
    Ok(text)
}

fn hexadecimal(rest: &mut Peekable<Chars>, letter: char, length: usize) -> Result<String, String> {
    let code = (0..length)
        .try_fold(0, |code: u32, _| Some(code << 4 | rest.next()?.to_digit(16)?))
        .ok_or_else(|| format!("truncated \\{letter}{} escape", "X".repeat(length)))?;
    match char::from_u32(code) {
        Some(character) => Ok(codec::from_vec(character.to_string().into())),
        None => Ok(codec::from_code_point(code).ok_or("illegal Unicode character")?.into()),
    }
}

fn octal(rest: &mut Peekable<Chars>, first: char) -> Option<char> {
    let more = std::iter::from_fn(|| rest.next_if(|digit| digit.is_digit(8))).take(2);
    let digits = std::iter::once(first).chain(more).filter_map(|digit| digit.to_digit(8));
    char::from_u32(digits.fold(0, |code, digit| code * 8 + digit))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::to_json;

    #[test]
    fn a_printed_dictionary_becomes_json() {
        let read =
            to_json(r#"{'a': (1, -0x10, 2.5), 3: [None, true], "b": 'it\'s True', 4: set()}"#);
        assert_eq!(
            read,
            Some(json!({"a": [1, -16, 2.5], "3": [null, true], "b": "it's True", "4": []}))
        );
        assert_eq!(["{1: 2, 3}", "{[]: 1}", "007", "0x", "a"].map(to_json), [const { None }; 5]);
    }
}
