//! Methods of `str` that Rust spells differently.

use std::sync::LazyLock;

use regex_automata::meta::Regex;

/// `str.isdecimal` for one character.
pub fn is_decimal(character: char) -> bool {
    static DIGIT: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\d").ok());
    let matches = |digit: &Regex| digit.is_match(character.encode_utf8(&mut [0; 4]).as_bytes());
    character.is_ascii_digit() || !character.is_ascii() && DIGIT.as_ref().is_some_and(matches)
}

/// The text with the digits of every script as ASCII, which is how `int` and `float` read them.
pub fn with_plain_digits(text: &str) -> String {
    // Unicode gives each script's digits in a row, from zero.
    let plain = |digit: char| {
        let value = ('\0'..digit).rev().take_while(|before| is_decimal(*before)).count() % 10;
        char::from(b'0' + value as u8)
    };
    text.chars().map(|it| if !it.is_ascii() && is_decimal(it) { plain(it) } else { it }).collect()
}

/// `str.isspace` for one character.
pub fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\x1c'..='\x1f')
}

/// `str.isidentifier`.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric())
        && text.chars().all(|character| character.is_alphanumeric() || character == '_')
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// `str.splitlines()`.
pub fn splitlines(text: &str) -> impl Iterator<Item = &str> {
    splitlines_with_ends(text).map(|line| line.trim_end_matches(is_line_break))
}

/// `str.splitlines(keepends=True)`.
pub fn splitlines_with_ends(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = match text.match_indices(is_line_break).next() {
            Some((start, _)) if text[start..].starts_with("\r\n") => start + 2,
            Some((start, ending)) => start + ending.len(),
            None => text.len(),
        };
        let line;
        (line, text) = text.split_at(end);
        (!line.is_empty()).then_some(line)
    })
}

/// The text with a backslash before each of the `special` characters.
pub fn backslashed(text: &str, special: &str) -> String {
    let escape = |character| special.contains(character).then_some('\\');
    text.chars().flat_map(|character| escape(character).into_iter().chain([character])).collect()
}

#[cfg(test)]
mod tests {
    use super::{splitlines, splitlines_with_ends};

    #[test]
    fn every_kind_of_line_end() {
        let text = "a\r\n\nb\rc\x0cd\u{2028}e\n";
        assert_eq!(splitlines(text).collect::<Vec<_>>(), ["a", "", "b", "c", "d", "e"]);
        assert_eq!(splitlines_with_ends(text).collect::<String>(), text);
        assert_eq!(splitlines("").count(), 0);
    }
}
