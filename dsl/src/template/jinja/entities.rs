//! Python's `html.unescape`.

use std::collections::HashMap;
use std::sync::LazyLock;

use pycompat::codec::{self, Codec};

const LONGEST_NAME: usize = 32;

/// Some old names are there twice, with and without their semicolon.
static NAMED: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    entities::ENTITIES.iter().map(|it| (it.entity.trim_start_matches('&'), it.characters)).collect()
});

pub fn unescape(text: &str) -> String {
    let mut parts = text.split('&');
    let mut out = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.strip_prefix('#').map_or_else(|| named(part), numbered) {
            Some((meaning, rest)) => out.extend([meaning.as_str(), rest]),
            None => out.extend(["&", part]),
        }
    }
    out
}

/// What the longest name at the start of the text means, and the text after it.
fn named(text: &str) -> Option<(String, &str)> {
    (1..=LONGEST_NAME).rev().find_map(|length| {
        let (name, rest) = text.split_at_checked(length)?;
        Some((NAMED.get(name)?.to_string(), rest))
    })
}

fn numbered(text: &str) -> Option<(String, &str)> {
    let (text, radix) = text.strip_prefix(['x', 'X']).map_or((text, 10), |digits| (digits, 16));
    let rest = text.trim_start_matches(|digit: char| digit.is_digit(radix));
    let digits = Some(&text[..text.len() - rest.len()]).filter(|digits| !digits.is_empty())?;
    let meaning = match u32::from_str_radix(digits, radix).ok().and_then(char::from_u32) {
        None | Some('\0') => char::REPLACEMENT_CHARACTER.into(),
        Some(old @ '\u{80}'..='\u{9f}') => Codec::Windows1252.decode(&[old as u8]).ok()?,
        Some('\x01'..='\x08' | '\x0b' | '\x0e'..='\x1f' | '\x7f' | '\u{fdd0}'..='\u{fdef}') => {
            String::new()
        }
        // The last two code points of each plane are no characters either.
        Some(last) if u32::from(last) & 0xfffe == 0xfffe => String::new(),
        Some(character) => codec::from_bytes(character.to_string().as_bytes()),
    };
    Some((meaning, rest.strip_prefix(';').unwrap_or(rest)))
}
