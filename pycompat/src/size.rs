//! Sizes such as `1.5 GB`, as Ansible reads and writes them. Every step is a factor of 1024.

const LETTERS: &str = "BKMGTPEZY";
const PREFIXES: [&str; 9] = ["", "kilo", "mega", "giga", "tera", "peta", "exa", "zetta", "yotta"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Bits,
}

impl Unit {
    fn symbol(self) -> char {
        match self {
            Self::Bytes => 'B',
            Self::Bits => 'b',
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Bytes => "byte",
            Self::Bits => "bit",
        }
    }
}

/// `default_suffix` applies to a bare number.
pub fn human_to_bytes(
    text: &str,
    default_suffix: Option<&str>,
    unit: Unit,
) -> Result<i128, String> {
    let unreadable = || format!("human_to_bytes() can't interpret following string: {text}");
    let end = text.find(|next| !matches!(next, '0'..='9' | '.')).unwrap_or(text.len());
    let (digits, suffix) = (&text[..end], text[end..].trim());
    if digits.ends_with('.') || !suffix.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return Err(unreadable());
    }
    let number: f64 = digits.parse().map_err(|_| unreadable())?;
    let suffix = if suffix.is_empty() { default_suffix.unwrap_or_default() } else { suffix };
    let power = power_of(suffix, unit)
        .map_err(|cause| format!("human_to_bytes() failed to convert {text}{cause}"))?;
    let size = (number * scale(power)).round_ties_even();
    if size >= i128::MAX as f64 { Err(unreadable()) } else { Ok(size as i128) }
}

fn scale(power: usize) -> f64 {
    1024_f64.powi(power as i32)
}

fn power_of(suffix: &str, unit: Unit) -> Result<usize, String> {
    let Some(letter) = suffix.chars().next().map(|first| first.to_ascii_uppercase()) else {
        return Ok(0);
    };
    let power = LETTERS.find(letter).ok_or_else(|| {
        format!(" (unit = {suffix}). The suffix must be one of Y, Z, E, P, T, G, M, K, B")
    })?;
    let (short, other) = match power {
        0 => (unit.symbol().to_string(), unit.word().to_string()),
        _ => (format!("{letter}{}", unit.symbol()), letter.to_string()),
    };
    let long = format!("{}{}", PREFIXES[power], unit.word());
    if suffix.len() == 1 || suffix == short || suffix.eq_ignore_ascii_case(&long) {
        return Ok(power);
    }
    Err(format!(". Value is not a valid string (expect {short} or {other})"))
}

/// `letter` fixes the multiple; without one, the largest that fits is used.
pub fn bytes_to_human(size: f64, unit: Unit, letter: Option<&str>) -> String {
    let power = (1..LETTERS.len()).rev().find(|&power| match letter {
        Some(letter) => letter.eq_ignore_ascii_case(&LETTERS[power..=power]),
        None => size >= scale(power),
    });
    match (power, unit) {
        (Some(power), _) => {
            format!("{:.2} {}{}", size / scale(power), &LETTERS[power..=power], unit.symbol())
        }
        (None, Unit::Bytes) => format!("{size:.2} Bytes"),
        (None, Unit::Bits) => format!("{size:.2} bits"),
    }
}

#[cfg(test)]
mod tests {
    use super::{Unit, bytes_to_human, human_to_bytes};

    #[test]
    fn reads_sizes() {
        let read = |text| human_to_bytes(text, None, Unit::Bytes).ok();
        assert_eq!(
            ["2.5", "1 k", ".5MB", "1 Megabyte"].map(read),
            [2, 1024, 1 << 19, 1 << 20].map(Some)
        );
        assert_eq!(["1Kb", "1 KiB", "-1", "1.M", "1X", ""].map(read), [None; 6]);
        assert_eq!(human_to_bytes("1", Some("Kb"), Unit::Bits), Ok(1024));
    }

    #[test]
    fn writes_sizes() {
        assert_eq!(bytes_to_human(1023.0, Unit::Bytes, None), "1023.00 Bytes");
        assert_eq!(bytes_to_human(1536.0, Unit::Bits, None), "1.50 Kb");
        assert_eq!(bytes_to_human(123456.0, Unit::Bytes, Some("m")), "0.12 MB");
    }
}
