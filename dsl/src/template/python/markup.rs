//! Text that is HTML already, as MarkupSafe has it.

use super::{replace, text};
use crate::template::Result;
use crate::value::{Flavor, Text, Value};

pub fn markup(text: impl Into<Text>) -> Text {
    text.into().with_flavor(Flavor::Markup)
}

/// The text with each special character replaced, unless it would grow too long.
pub fn replace_all(text: &str, replacements: &[(char, &str)]) -> Result<String> {
    replacements.iter().try_fold(text.to_owned(), |text, (special, replacement)| {
        replace(&text, &special.to_string(), replacement, -1)
    })
}

pub fn escape(text: &str) -> Result<String> {
    replace_all(
        text,
        &[('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('\'', "&#39;"), ('"', "&#34;")],
    )
}

pub fn escaped(value: &Value) -> Result<Text> {
    let text = text(value)?;
    Ok(if text.flavor() == Flavor::Markup { text } else { markup(escape(&text)?) })
}
