//! Any bytes as text, and back.
//!
//! Python carries a byte that is not UTF-8 inside a string as a lone surrogate, which Rust's
//! strings cannot hold. The last code points, which are for private use, stand in for the
//! surrogates. Text that really holds one of those is carried as its four bytes.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

pub(crate) const SURROGATES: RangeInclusive<u32> = 0xd800..=0xdfff;
/// A surrogate and its stand-in differ in these bits, which puts the bytes at U+10FF80 and up.
const STAND_IN_BITS: u32 = 0x10_2300;
/// Starts the text that holds a [wide number](crate::json::wide_number). It has no bytes.
pub(crate) const NUMBER_MARK: char = '\u{10f7ff}';

/// Whether the character is the mark or a stand-in.
fn is_reserved(character: char) -> bool {
    character >= NUMBER_MARK
}

/// A quick test, by the byte that they all start with.
fn may_hold_reserved(text: &str) -> bool {
    text.as_bytes().contains(&0xf4)
}

/// Python's `chr`, for a surrogate too.
pub fn from_code_point(code: u32) -> Option<char> {
    char::from_u32(if SURROGATES.contains(&code) { code ^ STAND_IN_BITS } else { code })
}

/// Python's `ord`.
pub fn code_point(character: char) -> u32 {
    u32::from(character) ^ if character > NUMBER_MARK { STAND_IN_BITS } else { 0 }
}

pub(crate) fn escape(byte: u8) -> char {
    let code = u32::from(byte) + if byte.is_ascii() { 0 } else { 0xdc00 };
    from_code_point(code).unwrap_or(char::REPLACEMENT_CHARACTER)
}

pub(crate) fn escaped_byte(character: char) -> Option<u8> {
    let byte = code_point(character).checked_sub(0xdc00)?;
    u8::try_from(byte).ok().filter(|byte| !byte.is_ascii())
}

/// The characters that Python would see in the text.
pub fn code_points(text: &str) -> impl Iterator<Item = u32> {
    let mut rest = text.chars();
    std::iter::from_fn(move || {
        let first = rest.next()?;
        if escaped_byte(first) == Some(0xf4) {
            let mut after = rest.clone();
            let tail = after.by_ref().take(3).map_while(escaped_byte);
            let bytes: Vec<u8> = [0xf4].into_iter().chain(tail).collect();
            if let Some(real) = str::from_utf8(&bytes).ok().and_then(|it| it.chars().next()) {
                rest = after;
                return Some(real.into());
            }
        }
        Some(code_point(first))
    })
}

/// Any bytes as text, such that [`to_bytes`] gives them back.
pub fn from_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        if may_hold_reserved(chunk.valid()) {
            chunk.valid().chars().for_each(|character| push(&mut text, character));
        } else {
            text += chunk.valid();
        }
        text.extend(chunk.invalid().iter().copied().map(escape));
    }
    text
}

/// Adds a character that came from outside, and so is no stand-in.
pub(crate) fn push(text: &mut String, character: char) {
    if is_reserved(character) {
        text.extend(character.encode_utf8(&mut [0; 4]).bytes().map(escape));
    } else {
        text.push(character);
    }
}

/// As [`from_bytes`], with no copy of bytes that are plain text.
pub fn from_vec(bytes: Vec<u8>) -> String {
    match String::from_utf8(bytes) {
        Ok(text) if !may_hold_reserved(&text) => text,
        Ok(text) => from_bytes(text.as_bytes()),
        Err(error) => from_bytes(error.as_bytes()),
    }
}

/// UTF-8, with the bytes that [`from_bytes`] escaped put back.
pub fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    if !may_hold_reserved(text) {
        return text.as_bytes().into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars().filter(|&character| character != NUMBER_MARK) {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            // Any other surrogate takes three bytes, as with Python's `surrogatepass`.
            None if is_reserved(character) => {
                let continuation = |shift: u32| 0x80 | (code_point(character) >> shift) as u8 & 63;
                bytes.extend([0xed, continuation(6), continuation(0)]);
            }
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes.into()
}

/// A file name, an argument or a variable of the environment as text.
pub fn from_os(name: impl AsRef<OsStr>) -> String {
    from_bytes(name.as_ref().as_bytes())
}

pub fn to_os(text: &str) -> OsString {
    OsString::from_vec(to_bytes(text).into_owned())
}

pub fn to_path(text: &str) -> PathBuf {
    to_os(text).into()
}

/// A variable of this process's environment, whatever bytes it holds.
pub fn variable(name: &str) -> Option<String> {
    std::env::var_os(to_os(name)).map(from_os)
}

/// The whole environment. `std::env::vars` panics on bytes that are not UTF-8.
pub fn variables() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os().map(|(name, value)| (from_os(name), from_os(value)))
}

/// Text for people to read, with U+FFFD for what is not UTF-8. There is no way back from it.
pub fn shown(text: &str) -> Cow<'_, str> {
    match to_bytes(text) {
        Cow::Borrowed(_) => text.into(),
        Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_survive_as_text() {
        let reserved = ["\u{10ff80}", "\u{10f7ff}", "\u{10f800}", "\u{10ffff}"].map(str::as_bytes);
        let others: [&[u8]; 7] =
            [b"a", b"\xc3", b"\xa9", b"\xf4", b"\x8f", b"\xff", b"\xed\xb3\xa9"];
        let pieces = [&reserved[..], &others].concat();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let chosen = (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]);
            let bytes = chosen.collect::<Vec<_>>().concat();
            let text = from_bytes(&bytes);
            assert_eq!(to_bytes(&text), bytes);
            assert_eq!(shown(&text), String::from_utf8_lossy(&bytes));
            assert_eq!(from_vec(bytes), text);
        }
    }

    #[test]
    fn text_has_the_code_points_that_it_has_in_python() {
        let text = from_bytes(&[b"\xe9\xf4", "é\u{10ff80}".as_bytes()].concat());
        assert_eq!(code_points(&text).collect::<Vec<_>>(), [0xdce9, 0xdcf4, 0xe9, 0x10_ff80]);
        assert!(text.starts_with('\u{10ffe9}'), "stored journals hold these stand-ins");
        for code in SURROGATES {
            assert_eq!(from_code_point(code).map(code_point), Some(code));
        }
    }
}
