//! Reading the escapes that patterns and replacements share.

use std::fmt::Display;

use super::Error;

pub struct Cursor<'a> {
    source: &'a str,
    pub rest: &'a str,
}

/// What a backslash and digits stand for.
pub enum Numeric {
    Character(char),
    Group(usize),
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, rest: source }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        let read = self.source[..self.source.len() - self.rest.len()].chars().count();
        Error(format!("{cause} at position {}", read.saturating_sub(1)))
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn next(&mut self) -> Option<char> {
        let character = self.peek()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// The text before `end`, which is consumed too.
    pub fn until(&mut self, end: char) -> Result<&'a str, Error> {
        let (text, rest) =
            self.rest.split_once(end).ok_or_else(|| self.error(format!("missing {end}")))?;
        self.rest = rest;
        Ok(text)
    }

    fn count_digits(&self, radix: u32, most: usize) -> usize {
        self.rest.chars().take(most).take_while(|digit| digit.is_digit(radix)).count()
    }

    fn number(&mut self, radix: u32, most: usize) -> u32 {
        let (digits, rest) = self.rest.split_at(self.count_digits(radix, most));
        self.rest = rest;
        u32::from_str_radix(digits, radix).unwrap_or_default()
    }

    pub fn hexadecimal(&mut self, length: usize) -> Result<char, Error> {
        if self.count_digits(16, length) < length {
            return Err(self.error("incomplete escape"));
        }
        crate::codec::from_code_point(self.number(16, length))
            .ok_or_else(|| self.error("bad escape"))
    }

    pub fn octal(&mut self) -> Result<char, Error> {
        let code = u8::try_from(self.number(8, 3));
        code.map(char::from).map_err(|_| self.error("octal escape value outside of range 0-0o377"))
    }

    /// A leading zero or three octal digits make a character; other digits name a group.
    pub fn numeric_escape(&mut self) -> Result<Numeric, Error> {
        if self.peek() == Some('0') || self.count_digits(8, 3) == 3 {
            return self.octal().map(Numeric::Character);
        }
        Ok(Numeric::Group(self.number(10, 2) as usize))
    }
}

pub fn control_character(letter: char) -> Option<char> {
    Some(match letter {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        _ => return None,
    })
}
