//! How one value is laid out, for both of Python's ways to format.

use num_bigint::BigInt;
use num_traits::Signed;
use pycompat::codec;

use super::string_layout::pad;
use crate::template::{Error, Result};
use crate::value::Value;

/// No float has more digits than this.
const MAX_PRECISION: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
    Center,
    /// The padding goes between the sign and the digits.
    AfterSign,
}

#[derive(Clone, Debug, Default)]
pub struct Specification {
    pub fill: Option<char>,
    pub align: Option<Align>,
    /// What stands before a number that is not negative.
    pub plus: Option<char>,
    pub is_alternate: bool,
    pub width: usize,
    pub separator: Option<char>,
    pub precision: Option<usize>,
}

impl Specification {
    pub fn text(&self, text: &str) -> Result<String> {
        let text: String = text.chars().take(self.precision.unwrap_or(usize::MAX)).collect();
        self.aligned("", &text, Align::Left)
    }

    fn aligned(&self, sign: &str, body: &str, default: Align) -> Result<String> {
        let (whole, fill) = ([sign, body].concat(), self.fill.unwrap_or(' '));
        match self.align.unwrap_or(default) {
            Align::Left => pad(&whole, self.width, fill, |_| 0),
            Align::Right => pad(&whole, self.width, fill, |all| all),
            Align::Center => pad(&whole, self.width, fill, |all| all / 2),
            Align::AfterSign => {
                let body = pad(body, self.width.saturating_sub(sign.len()), fill, |all| all)?;
                Ok([sign, &body].concat())
            }
        }
    }

    /// `kind` is one of `bdoxX`. The precision is the least number of digits.
    pub fn integer(&self, number: &BigInt, kind: char) -> Result<String> {
        let size = number.magnitude();
        let digits = match kind {
            'b' => format!("{size:b}"),
            'o' => format!("{size:o}"),
            'x' => format!("{size:x}"),
            'X' => format!("{size:X}"),
            _ => size.to_string(),
        };
        let digits = pad(&digits, self.precision.unwrap_or(0), '0', |all| all)?;
        let prefix =
            if self.is_alternate && kind != 'd' { format!("0{kind}") } else { String::new() };
        let sign = self.sign(number.is_negative()) + &prefix;
        self.number(&sign, &digits, "", if kind == 'd' { 3 } else { 4 })
    }

    /// `kind` is one of `eEfFgG%`, or none for the shortest form.
    pub fn float(&self, number: f64, kind: Option<char>) -> Result<String> {
        let precision = self.precision.unwrap_or(6);
        if precision > MAX_PRECISION {
            return Err("precision too big".into());
        }
        let size = number.abs();
        let text = match kind.map(|kind| kind.to_ascii_lowercase()) {
            _ if !size.is_finite() => pycompat::repr::float(size),
            Some('f') => format!("{size:.precision$}"),
            Some('%') => format!("{:.precision$}%", size * 100.0),
            Some('e') => scientific(size, precision),
            None if self.precision.is_none() => pycompat::repr::float(size),
            _ => self.general(size, precision.max(1), kind),
        };
        let text = if kind.is_some_and(char::is_uppercase) { text.to_uppercase() } else { text };
        let (digits, rest) =
            text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
        let lacks_point = self.is_alternate && size.is_finite() && !rest.starts_with('.');
        let rest = [if lacks_point { "." } else { "" }, rest].concat();
        self.number(&self.sign(number.is_sign_negative() && !number.is_nan()), digits, &rest, 3)
    }

    fn general(&self, size: f64, precision: usize, kind: Option<char>) -> String {
        let exponential = scientific(size, precision - 1);
        let (mantissa, exponent) = exponential.split_once('e').unwrap_or_default();
        let power: i64 = exponent.parse().unwrap_or(0);
        let trimmed = |digits: &str| match !self.is_alternate && digits.contains('.') {
            true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => digits.to_owned(),
        };
        // The shortest form always shows a digit after the point, and so has one less to spare.
        let decimals = precision as i64 - 1 - power;
        if power < -4 || decimals < i64::from(kind.is_none()) {
            return format!("{}e{exponent}", trimmed(mantissa));
        }
        let fixed = trimmed(&format!("{size:.*}", decimals as usize));
        if kind.is_none() && !fixed.contains('.') { fixed + ".0" } else { fixed }
    }

    fn sign(&self, is_negative: bool) -> String {
        if is_negative { Some('-') } else { self.plus }.into_iter().collect()
    }

    fn number(&self, sign: &str, digits: &str, rest: &str, group: usize) -> Result<String> {
        let Some(separator) = self.separator else {
            return self.aligned(sign, &[digits, rest].concat(), Align::Right);
        };
        // Zeros in front are grouped like any other digits.
        let has_zeros = self.fill == Some('0') && self.align == Some(Align::AfterSign);
        let room = if has_zeros { self.width.saturating_sub(sign.len() + rest.len()) } else { 0 };
        let digits = pad(digits, room - room.saturating_sub(1) / (group + 1), '0', |all| all)?;
        let mut grouped = String::new();
        for (index, digit) in digits.chars().enumerate() {
            grouped.extend((index > 0 && (digits.len() - index) % group == 0).then_some(separator));
            grouped.push(digit);
        }
        self.aligned(sign, &(grouped + rest), Align::Right)
    }
}

fn scientific(size: f64, precision: usize) -> String {
    let text = format!("{size:.precision$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    format!("{mantissa}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
}

/// The character with this number.
pub fn character(number: &Value) -> Result<char> {
    (number.as_int().and_then(|number| codec::from_code_point(number.try_into().ok()?)))
        .ok_or_else(|| Error::new(format!("{} is not the number of a character", number.repr())))
}

/// The value after the conversion `s`, `r` or `a`.
pub fn converted(value: &Value, conversion: char) -> Result<String> {
    let escape = |character: char| match u32::from(character) {
        ..0x80 => character.to_string(),
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ ..0x1_0000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    // This also refuses a value that is too long to print.
    let text = super::text(value)?;
    match conversion {
        's' => Ok(text.to_string()),
        'r' => Ok(value.repr().to_string()),
        'a' => Ok(value.repr().to_string().chars().map(escape).collect()),
        _ => Err(format!("Unknown conversion specifier {conversion}").into()),
    }
}

/// Takes the digits that `rest` starts with.
pub fn take_number(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) =
        rest.split_at(rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len()));
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

/// Takes the first character of `rest`, if it is one of these.
pub fn take_one_of(rest: &mut &str, wanted: &str) -> Option<char> {
    let first = rest.chars().next().filter(|first| wanted.contains(*first))?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}
