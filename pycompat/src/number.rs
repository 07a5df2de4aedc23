//! Numbers, as `int` and `float` read them from text.

use crate::text::with_plain_digits;

/// The text without its underscores, if each stands between two digits.
fn without_separators(text: &str, is_digit: impl Fn(char) -> bool) -> Option<String> {
    let is_well_placed = |(index, _): (usize, &str)| {
        text[..index].ends_with(&is_digit) && text[index + 1..].starts_with(&is_digit)
    };
    text.match_indices('_').all(is_well_placed).then(|| text.replace('_', ""))
}

/// The sign and the digits of `int(text, base)`, and their radix.
pub fn int_digits(text: &str, base: u32) -> Option<(String, u32)> {
    let text = &with_plain_digits(text.trim());
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let prefix = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => Some(16),
        [b'0', b'o' | b'O', ..] => Some(8),
        [b'0', b'b' | b'B', ..] => Some(2),
        _ => None,
    };
    let (digits, base) = match (prefix, base) {
        (Some(prefix), _) if base == 0 || base == prefix => {
            (unsigned[2..].strip_prefix('_').unwrap_or(&unsigned[2..]), prefix)
        }
        (_, 0) if unsigned.starts_with('0') && !unsigned.trim_matches(['0', '_']).is_empty() => {
            return None;
        }
        (_, 0) => (unsigned, 10),
        (_, 2..=36) => (unsigned, base),
        _ => return None,
    };
    let digits = without_separators(digits, |digit| digit.is_digit(base))?;
    let sign = if text.starts_with('-') { "-" } else { "" };
    let is_digits = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(base));
    is_digits.then(|| (format!("{sign}{digits}"), base))
}

/// Python's `float(text)`.
pub fn parse_float(text: &str) -> Option<f64> {
    without_separators(&with_plain_digits(text.trim()), |digit| digit.is_ascii_digit())?
        .parse()
        .ok()
}
