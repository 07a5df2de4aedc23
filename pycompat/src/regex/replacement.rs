//! The replacement text of `re.sub` and `Match.expand`.

use super::cursor::{Cursor, Numeric, control_character};
use super::{Error, Match, Regex};

#[derive(Clone, Debug)]
pub struct Replacement(Vec<Piece>);

#[derive(Clone, Debug)]
enum Piece {
    Literal(char),
    Group(usize),
}

impl Replacement {
    pub fn parse(text: &str, regex: &Regex) -> Result<Self, Error> {
        let mut cursor = Cursor::new(text);
        let mut pieces = Vec::new();
        while let Some(character) = cursor.next() {
            let piece = match character {
                '\\' => escape(&mut cursor, regex)?,
                _ => Piece::Literal(character),
            };
            match piece {
                Piece::Group(index) if index > regex.group_count() => {
                    return Err(cursor.error(format!("invalid group reference {index}")));
                }
                _ => pieces.push(piece),
            }
        }
        Ok(Self(pieces))
    }

    /// The length of the expansion, in bytes.
    pub(super) fn size(&self, found: &Match) -> usize {
        let size = |piece: &Piece| match piece {
            Piece::Literal(character) => character.len_utf8(),
            Piece::Group(index) => found.group(*index).map_or(0, str::len),
        };
        self.0.iter().map(size).fold(0, usize::saturating_add)
    }

    pub fn expand(&self, found: &Match) -> String {
        let mut out = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Literal(character) => out.push(*character),
                Piece::Group(index) => out += found.group(*index).unwrap_or_default(),
            }
        }
        out
    }
}

fn escape(cursor: &mut Cursor, regex: &Regex) -> Result<Piece, Error> {
    let Some(letter) = cursor.peek() else {
        return Err(cursor.error("bad escape (end of pattern)"));
    };
    if letter.is_ascii_digit() {
        return Ok(match cursor.numeric_escape()? {
            Numeric::Character(character) => Piece::Literal(character),
            Numeric::Group(index) => Piece::Group(index),
        });
    }
    if letter != '\\' && !letter.is_ascii_alphabetic() {
        // An unknown escape of anything but a letter keeps its backslash.
        return Ok(Piece::Literal('\\'));
    }
    cursor.next();
    match letter {
        '\\' => Ok(Piece::Literal('\\')),
        'g' if cursor.eat("<") => {
            let name = cursor.until('>')?;
            let index = name.parse().ok().or_else(|| regex.group_index(name));
            index.map(Piece::Group).ok_or_else(|| Error(format!("unknown group name '{name}'")))
        }
        _ => control_character(letter)
            .map(Piece::Literal)
            .ok_or_else(|| cursor.error(format!("bad escape \\{letter}"))),
    }
}
