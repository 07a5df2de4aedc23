//! Python's `shlex`, in POSIX mode.

use std::fmt;
use std::str::Chars;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    NoClosingQuotation,
    NoEscapedCharacter,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoClosingQuotation => "No closing quotation",
            Self::NoEscapedCharacter => "No escaped character",
        })
    }
}

impl std::error::Error for Error {}

pub fn split(text: &str) -> Result<Vec<String>, Error> {
    words(text, None)
}

/// `shlex.split(text, comments=True)`: an unquoted `#` ends the line, even inside a word.
pub fn split_with_comments(text: &str) -> Result<Vec<String>, Error> {
    words(text, Some('#'))
}

fn words(text: &str, comment: Option<char>) -> Result<Vec<String>, Error> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut rest = text.chars();
    while let Some(character) = rest.next() {
        match character {
            ' ' | '\t' | '\r' | '\n' => words.extend(word.take()),
            '\'' | '"' => quoted(&mut rest, character, word.get_or_insert_default())?,
            '\\' => word.get_or_insert_default().push(escaped(&mut rest)?),
            _ if Some(character) == comment => {
                words.extend(word.take());
                rest.find(|&next| next == '\n');
            }
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    Ok(words)
}

fn escaped(rest: &mut Chars) -> Result<char, Error> {
    rest.next().ok_or(Error::NoEscapedCharacter)
}

fn quoted(rest: &mut Chars, quote: char, word: &mut String) -> Result<(), Error> {
    loop {
        match rest.next().ok_or(Error::NoClosingQuotation)? {
            character if character == quote => return Ok(()),
            '\\' if quote == '"' => match escaped(rest)? {
                character @ ('"' | '\\') => word.push(character),
                character => word.extend(['\\', character]),
            },
            character => word.push(character),
        }
    }
}

/// The text as one shell word.
pub fn quote(text: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_@%+=:,./-".contains(&byte);
    if !text.is_empty() && text.bytes().all(plain) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r#"'"'"'"#))
}

/// The words as one shell command.
pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::{Error, join, split, split_with_comments};

    #[test]
    fn quotes_escapes_and_comments() {
        let words = split(r#"a\ b '' "c\"\$"d 'e\' #f"#).unwrap();
        assert_eq!(words, ["a b", "", r#"c"\$d"#, r"e\", "#f"]);
        assert_eq!(split_with_comments("a '#' b#c d\ne").unwrap(), ["a", "#", "b", "e"]);
        assert_eq!(split("'a"), Err(Error::NoClosingQuotation));
        assert_eq!(split("a\\"), Err(Error::NoEscapedCharacter));
    }

    #[test]
    fn joined_words_split_back() {
        let words = ["", "a b", "it's", "$x\n\\\"", "é"];
        assert_eq!(split(&join(words)).unwrap(), words);
    }
}
