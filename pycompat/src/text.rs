//! Methods of `str` that Rust spells differently.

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
