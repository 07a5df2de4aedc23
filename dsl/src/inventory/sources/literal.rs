//! Python's `ast.literal_eval`, which gives INI values their types.

use crate::value::{Map, Text, Value};

/// Python gives up at about this depth too.
const MAX_DEPTH: usize = 100;

/// Nothing if the text is no literal. Tuples and sets become lists.
pub(super) fn parse(text: &str) -> Option<Value> {
    let mut parser = Parser { rest: text, depth: 0 };
    let (items, shape) = parser.sequence(Parser::value)?;
    parser.skip_blanks();
    (parser.rest.is_empty() && !items.is_empty()).then(|| shape.gather(items))
}

/// A comma makes a tuple of what would otherwise be a value in parentheses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Single,
    Several,
}

impl Shape {
    fn gather(self, mut items: Vec<Value>) -> Value {
        items.pop_if(|_| self == Self::Single).unwrap_or_else(|| items.into())
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        if self.rest.starts_with('#') {
            self.rest = "";
        }
    }

    fn eat(&mut self, symbol: char) -> Option<()> {
        self.skip_blanks();
        self.rest = self.rest.strip_prefix(symbol)?;
        Some(())
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(length)?;
        Some(taken)
    }

    fn next(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.take(letter.len_utf8()).map(|_| letter)
    }

    fn sequence<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<(Vec<T>, Shape)> {
        let (mut items, mut shape) = (Vec::new(), Shape::Single);
        loop {
            self.skip_blanks();
            if self.rest.is_empty() || self.rest.starts_with([')', ']', '}']) {
                return Some((items, shape));
            }
            items.push(item(self)?);
            if self.eat(',').is_none() {
                return Some((items, shape));
            }
            shape = Shape::Several;
        }
    }

    fn enclosed<T>(
        &mut self,
        closer: char,
        item: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<(Vec<T>, Shape)> {
        self.next().filter(|_| self.depth < MAX_DEPTH)?;
        self.depth += 1;
        let items = self.sequence(item)?;
        self.depth -= 1;
        self.eat(closer).map(|()| items)
    }

    fn value(&mut self) -> Option<Value> {
        self.skip_blanks();
        match self.rest.chars().next()? {
            '(' => self.enclosed(')', Self::value).map(|(items, shape)| shape.gather(items)),
            '[' => self.enclosed(']', Self::value).map(|(items, _)| items.into()),
            '{' => self.map_or_set(),
            '+' => self.next().and_then(|_| self.number()),
            '-' => match self.next().and_then(|_| self.number())? {
                Value::Int(number) => Some((-number).into()),
                number => number.as_float().map(|number| (-number).into()),
            },
            '0'..='9' | '.' => self.number(),
            _ if self.string_prefix().is_some() => self.strings(),
            _ => {
                let end = self.rest.find(|letter: char| !letter.is_alphanumeric());
                match self.take(end.unwrap_or(self.rest.len()))? {
                    "True" => Some(true.into()),
                    "False" => Some(false.into()),
                    "None" => Some(Value::Null),
                    _ => None,
                }
            }
        }
    }

    fn map_or_set(&mut self) -> Option<Value> {
        let (entries, _) = self.enclosed('}', |parser| {
            let key =
                parser.value().filter(|it| it.as_list().is_none() && it.as_map().is_none())?;
            Some((key, if parser.eat(':').is_some() { Some(parser.value()?) } else { None }))
        })?;
        let is_set = entries.first().is_some_and(|(_, value)| value.is_none());
        let entry = |(key, value): (Value, Option<Value>)| {
            (value.is_none() == is_set).then(|| (key, value.unwrap_or_default()))
        };
        let map: Map = entries.into_iter().map(entry).collect::<Option<_>>()?;
        Some(if is_set { map.into_keys().collect() } else { map.into() })
    }

    fn number(&mut self) -> Option<Value> {
        self.skip_blanks();
        let mut previous = ' ';
        let end = self.rest.find(|letter: char| {
            let is_exponent_sign = matches!((previous, letter), ('e' | 'E', '+' | '-'));
            previous = letter;
            !(letter.is_ascii_alphanumeric() || matches!(letter, '.' | '_') || is_exponent_sign)
        });
        number(&self.take(end.unwrap_or(self.rest.len()))?.to_ascii_lowercase())
    }

    /// The letters before the quote, if a string starts here.
    fn string_prefix(&self) -> Option<&'a str> {
        let length = self.rest.bytes().take(3).position(|byte| matches!(byte, b'"' | b'\''))?;
        let prefix = self.rest.get(..length)?;
        let known = ["", "r", "u", "b", "br", "rb"];
        known.iter().any(|known| prefix.eq_ignore_ascii_case(known)).then_some(prefix)
    }

    /// Strings that follow each other are one.
    fn strings(&mut self) -> Option<Value> {
        let mut text = String::new();
        while let Some(prefix) = self.string_prefix() {
            self.take(prefix.len())?;
            let is_triple = self.rest.starts_with("'''") || self.rest.starts_with("\"\"\"");
            let quote = self.take(if is_triple { 3 } else { 1 })?;
            while !self.rest.starts_with(quote) {
                match self.next()? {
                    '\\' if prefix.contains(['r', 'R']) => text.extend(['\\', self.next()?]),
                    '\\' => self.escape(&mut text)?,
                    letter => text.push(letter),
                }
            }
            self.take(quote.len())?;
            self.skip_blanks();
        }
        Some(Text::trusted(text).into())
    }

    fn escape(&mut self, text: &mut String) -> Option<()> {
        let octal = self.rest.bytes().take(3).take_while(|it| matches!(it, b'0'..=b'7')).count();
        let (length, radix) = match octal {
            0 => match self.next()? {
                'x' => (2, 16),
                'u' => (4, 16),
                'U' => (8, 16),
                letter => {
                    match "\\'\"abfnrtv".find(letter) {
                        Some(at) => text.extend("\\'\"\x07\x08\x0c\n\r\t\x0b".chars().nth(at)),
                        None => text.extend(['\\', letter]),
                    }
                    return Some(());
                }
            },
            _ => (octal, 8),
        };
        text.push(char::from_u32(u32::from_str_radix(self.take(length)?, radix).ok()?)?);
        Some(())
    }
}

fn number(word: &str) -> Option<Value> {
    let prefixes = [("0x", 16), ("0o", 8), ("0b", 2)];
    let prefixed = prefixes.iter().find_map(|(it, radix)| Some((word.strip_prefix(it)?, *radix)));
    let (body, radix) = prefixed.unwrap_or((word, 10));
    // An underscore stands between two digits, or after the prefix.
    let is_digit = |letter: char| letter.is_digit(radix);
    let is_grouped_well = body.match_indices('_').all(|(at, _)| {
        (body[..at].ends_with(is_digit) || at == 0 && radix != 10)
            && body[at + 1..].starts_with(is_digit)
    });
    let digits = Some(body.replace('_', "")).filter(|_| is_grouped_well)?;
    if digits.chars().all(is_digit) {
        let number = i128::from_str_radix(&digits, radix).ok()?;
        // `0644` is no number in Python 3, so a file mode stays text.
        return (radix != 10 || number == 0 || !digits.starts_with('0')).then_some(number.into());
    }
    let is_decimal = radix == 10 && digits.starts_with(|first| is_digit(first) || first == '.');
    digits.parse::<f64>().ok().filter(|_| is_decimal).map(Value::from)
}
