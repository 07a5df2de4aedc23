//! Python literals, and how ansible-core 2.18 read the text of a template back into a value.

use super::compile::unescape;
use super::dialect::{Dialect, Results};
use super::finish::{Stage, finish};
use super::{Result, python};
use crate::value::{Flavor, Map, Value};

/// Python refuses deeper literals too.
const MAX_DEPTH: usize = 100;

/// The filters whose text 2.18 never read back.
pub const TEXT_FILTERS: &[&str] =
    &["string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml", "ppretty", "json"];

/// The value of a string of a playbook, given what its template put out.
pub fn read_back(output: Value, dialect: &Dialect) -> Result<Value> {
    let Value::Str(text) = &output else { return Ok(output) };
    let is_read = match dialect.results {
        _ if text.flavor() == Flavor::Verbatim => false,
        Results::Native => false,
        Results::Text => text.starts_with(['[', '{']) || matches!(&**text, "True" | "False"),
        Results::Literal => !text.starts_with([' ', '\t']),
    };
    match is_read.then(|| read_literal(text)).flatten() {
        Some(Value::Str(_)) | None => Ok(output),
        Some(value) => finish(&value, Stage::Result),
    }
}

/// Python's `ast.literal_eval`, without sets, bytes and complex numbers. All its strings are data.
pub fn read_literal(text: &str) -> Option<Value> {
    let mut reader = Reader { rest: text };
    let (mut items, has_comma) = reader.items("", 0)?;
    if has_comma { Some(Value::Tuple(items.into())) } else { items.pop() }
}

struct Reader<'a> {
    rest: &'a str,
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
        let rest = self.rest.strip_prefix(token).filter(|rest| token != "" || rest.is_empty());
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    /// The items up to `end`, and whether there was a comma.
    fn items(&mut self, end: &str, depth: usize) -> Option<(Vec<Value>, bool)> {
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

    fn entries(&mut self, depth: usize) -> Option<Map> {
        let mut map = Map::default();
        while !self.eat("}") {
            let key = python::key(&self.value(depth)?).ok()?;
            map.insert(key, self.eat(":").then(|| self.value(depth))??);
            if !self.eat(",") {
                return self.eat("}").then_some(map);
            }
        }
        Some(map)
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        let depth = Some(depth + 1).filter(|depth| *depth <= MAX_DEPTH)?;
        if self.eat("[") {
            return Some(self.items("]", depth)?.0.into());
        }
        if self.eat("{") {
            return self.entries(depth).map(Value::from);
        }
        if self.eat("(") {
            return match self.items(")", depth)? {
                (mut items, false) if items.len() == 1 => items.pop(),
                (items, _) => Some(Value::Tuple(items.into())),
            };
        }
        let strings: Vec<String> = std::iter::from_fn(|| self.string()).collect();
        if strings.is_empty() { self.word() } else { Some(strings.concat().into()) }
    }

    fn string(&mut self) -> Option<String> {
        self.skip_blanks();
        let is_raw = self.rest.starts_with(['r', 'R']);
        let quoted = self.rest.strip_prefix(['r', 'R', 'u', 'U']).unwrap_or(self.rest);
        let quote = quoted.chars().next().filter(|quote| matches!(quote, '\'' | '"'))?;
        let mut characters = quoted.char_indices().skip(1);
        let end = loop {
            match characters.next()? {
                (_, '\n') => return None,
                (_, '\\') => drop(characters.next()),
                (index, character) if character == quote => break index,
                _ => {}
            }
        };
        let content = &quoted[1..end];
        let text = if is_raw { content.to_owned() } else { unescape(content).ok()? };
        self.rest = &quoted[end + 1..];
        Some(text)
    }

    fn word(&mut self) -> Option<Value> {
        let is_inside = |it: char| it.is_ascii_alphanumeric() || "_.+-".contains(it);
        let (word, rest) =
            self.rest.split_at(self.rest.find(|it| !is_inside(it)).unwrap_or(self.rest.len()));
        self.rest = rest;
        let digits = word.strip_prefix(['+', '-']).unwrap_or(word);
        match word {
            "True" => Some(true.into()),
            "False" => Some(false.into()),
            "None" => Some(Value::Null),
            _ if !digits.starts_with(|it: char| it.is_ascii_digit() || it == '.') => None,
            _ => (python::parse_int(word, 0).map(Value::from)).or_else(|| {
                python::parse_float(word)
                    .filter(|_| word.contains(['.', 'e', 'E']))
                    .map(Value::from)
            }),
        }
    }
}
