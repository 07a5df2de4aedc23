//! The user's terminal, which reporters share with questions.

pub mod prompt;
pub mod screen;

use std::borrow::Cow;

/// Spells out the characters with which a host could move the cursor or retitle the window, and
/// shows U+FFFD for bytes that are not UTF-8.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let is_harmful = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    let text = pycompat::codec::shown(text);
    if !text.contains(is_harmful) {
        return text;
    }
    let spell = |character: char| match is_harmful(character) {
        true => format!("\\u{:04x}", u32::from(character)),
        false => character.into(),
    };
    text.replace("\r\n", "\n").chars().map(spell).collect::<String>().into()
}
