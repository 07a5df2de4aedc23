//! Python's `ast.literal_eval`. Tuples and sets become lists, and bytes text.

use pycompat::literal::unescape;

use super::{key, parse_float, parse_int};
use crate::template::limits::MAX_ITEMS;
use crate::value::{Map, Value};

/// Python refuses deeper literals too.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Python,
    /// `true`, `false` and `null` count too.
    PythonOrJson,
}

/// All the strings of the result are data.
pub(crate) fn read_literal(text: &str, spelling: Spelling) -> Option<Value> {
    let mut reader = Reader { rest: text, spelling, values: 0 };
    let (mut items, has_comma) = reader.items("", 0)?;
    if has_comma { Some(items.into()) } else { items.pop() }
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

    fn map_or_set(&mut self, depth: usize) -> Option<Value> {
        let (mut map, mut is_set) = (Map::default(), None);
        while !self.eat("}") {
            let key = key(&self.value(depth)?).ok()?;
            let value = if self.eat(":") { Some(self.value(depth)?) } else { None };
            if *is_set.get_or_insert(value.is_none()) != value.is_none() {
                return None;
            }
            map.insert(key, value.into());
            if !self.eat(",") && !self.rest.starts_with('}') {
                return None;
            }
        }
        Some(if is_set == Some(true) { map.into_keys().collect() } else { map.into() })
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        self.values += 1;
        let depth =
            Some(depth + 1).filter(|depth| *depth <= MAX_DEPTH && self.values <= MAX_ITEMS)?;
        if self.eat("[") {
            return Some(self.items("]", depth)?.0.into());
        }
        if self.eat("{") {
            return self.map_or_set(depth);
        }
        if self.eat("(") {
            return match self.items(")", depth)? {
                (mut items, false) if items.len() == 1 => items.pop(),
                (items, _) => Some(items.into()),
            };
        }
        let strings: Vec<String> = std::iter::from_fn(|| self.string()).collect();
        if strings.is_empty() { self.word() } else { Some(strings.concat().into()) }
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
            "true" | "false" | "null" if self.spelling == Spelling::PythonOrJson => {
                Some(word.parse::<bool>().ok().into())
            }
            _ if !digits.starts_with(|it: char| it.is_ascii_digit() || it == '.') => None,
            _ => parse_int(word, 0).or_else(|| {
                parse_float(word).filter(|_| word.contains(['.', 'e', 'E'])).map(Value::from)
            }),
        }
    }
}
