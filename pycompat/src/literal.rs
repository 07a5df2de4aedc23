//! Python's literals.

use std::iter::Peekable;
use std::str::Chars;

use crate::codec;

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
