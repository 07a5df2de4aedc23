//! The types of YAML 1.1: what `yes`, `0644`, `1:30` and `2020-01-02` mean without quotes.

use jiff::civil;
use jiff::tz::Offset;
use num_bigint::BigInt;

use crate::value::{DateTime, Value, has_too_many_digits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Null,
    Bool,
    Int,
    Float,
    Timestamp,
    /// `<<`, which is special as a key.
    Merge,
    Str,
}

/// Whether `text` is still this string when it is written without quotes.
pub(crate) fn is_plain_string(text: &str) -> bool {
    resolve(text) == Type::Str && text != "="
}

/// The type of a scalar that has no quotes and no tag.
pub(super) fn resolve(text: &str) -> Type {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Type::Null,
        "yes" | "Yes" | "YES" | "no" | "No" | "NO" | "true" | "True" | "TRUE" | "false"
        | "False" | "FALSE" | "on" | "On" | "ON" | "off" | "Off" | "OFF" => Type::Bool,
        "<<" => Type::Merge,
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => Type::Str,
        _ if is_int(text) => Type::Int,
        _ if is_float(text) => Type::Float,
        // A date alone needs its zeros; with a time after it, it does not.
        _ if text.len() >= 10 && Timestamp::split(text).is_some() => Type::Timestamp,
        _ => Type::Str,
    }
}

/// The value of a scalar that is not a string, or what is wrong with it.
pub(super) fn construct(kind: Type, text: &str) -> Result<Value, &'static str> {
    match kind {
        Type::Null => Ok(Value::Null),
        Type::Bool => match text.to_ascii_lowercase().as_str() {
            "yes" | "true" | "on" => Ok(true.into()),
            "no" | "false" | "off" => Ok(false.into()),
            _ => Err("a boolean"),
        },
        Type::Int => int(text).ok_or("an integer of up to 1,048,576 bits"),
        Type::Float => float(text).map(Value::Float).ok_or("a number"),
        Type::Timestamp => Timestamp::split(text).and_then(Timestamp::value).ok_or("a real date"),
        Type::Merge | Type::Str => Ok(text.into()),
    }
}

/// Whether the number is negative, and the rest of it.
fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

fn is_digits(text: &str, radix: u32) -> bool {
    text.chars().all(|c| c == '_' || c.is_digit(radix))
}

/// Decimal digits, then any number of `:59` parts.
fn is_base_sixty(text: &str) -> bool {
    let mut parts = text.split(':');
    let is_part =
        |part: &str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    parts.next().is_some_and(|first| {
        first.starts_with(|c: char| c.is_ascii_digit()) && is_digits(first, 10)
    }) && parts.all(is_part)
}

fn split_radix(unsigned: &str) -> (u32, &str) {
    match unsigned.split_at_checked(2) {
        Some(("0b", digits)) => (2, digits),
        Some(("0x", digits)) => (16, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    }
}

fn is_int(text: &str) -> bool {
    match split_radix(split_sign(text).1) {
        (10, digits) => is_base_sixty(digits),
        (radix, digits) => !digits.is_empty() && is_digits(digits, radix),
    }
}

fn is_float(text: &str) -> bool {
    let unsigned = split_sign(text).1;
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") || matches!(text, ".nan" | ".NaN" | ".NAN") {
        return true;
    }
    let Some((whole, rest)) = unsigned.split_once('.') else { return false };
    let (fraction, exponent) = match rest.split_once(['e', 'E']) {
        Some((fraction, exponent)) => (fraction, Some(exponent)),
        None => (rest, None),
    };
    let is_exponent = |exponent: &str| {
        let digits = exponent.strip_prefix(['-', '+']).unwrap_or_default();
        !whole.contains(':') && !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit())
    };
    let starts_well = match whole {
        "" => unsigned == text && fraction.starts_with(|c: char| c.is_ascii_digit()),
        _ => is_base_sixty(whole),
    };
    starts_well && is_digits(fraction, 10) && exponent.is_none_or(is_exponent)
}

fn int(text: &str) -> Option<Value> {
    let text = text.replace('_', "");
    let (negative, unsigned) = split_sign(&text);
    let (radix, digits) = split_radix(unsigned);
    if has_too_many_digits(digits, radix) {
        return None;
    }
    let size = digits.split(':').try_fold(BigInt::ZERO, |sum, part| {
        Some(sum * 60 + BigInt::parse_bytes(part.as_bytes(), radix)?)
    })?;
    Some(if negative { -size } else { size }.into())
}

fn float(text: &str) -> Option<f64> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let (negative, unsigned) = split_sign(&text);
    let size = match unsigned {
        ".inf" => f64::INFINITY,
        ".nan" => f64::NAN,
        _ => unsigned
            .split(':')
            .try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))?,
    };
    Some(if negative { -size } else { size })
}

/// Text in the shape of a timestamp. It may still name a day that does not exist.
#[derive(Default)]
struct Timestamp {
    date: (i16, i8, i8),
    /// Hour, minute, second and microsecond.
    time: Option<(i8, i8, i8, i32)>,
    offset_seconds: Option<i32>,
}

impl Timestamp {
    fn split(text: &str) -> Option<Self> {
        let mut rest = Cursor(text);
        let date =
            (rest.number(4, 4)?, rest.after('-')?.number(1, 2)?, rest.after('-')?.number(1, 2)?);
        if rest.0.is_empty() {
            return Some(Self { date, ..Self::default() });
        }
        if rest.after('T').is_none() && rest.after('t').is_none() && !rest.skip_blanks() {
            return None;
        }
        let (hour, minute) = (rest.number(1, 2)?, rest.after(':')?.number(2, 2)?);
        let second = rest.after(':')?.number(2, 2)?;
        let fraction = rest.after('.').map_or("", |rest| rest.digits(usize::MAX));
        let micros = format!("{fraction:0<6.6}").parse().ok()?;
        let offset_seconds = if rest.0.is_empty() { None } else { Some(rest.zone()?) };
        let time = Some((hour, minute, second, micros));
        rest.0.is_empty().then_some(Self { date, time, offset_seconds })
    }

    fn value(self) -> Option<Value> {
        let (year, month, day) = self.date;
        let date = civil::Date::new(year, month, day).ok().filter(|_| year > 0)?;
        let Some((hour, minute, second, micros)) = self.time else {
            return Some(Value::Date(date));
        };
        let time = civil::Time::new(hour, minute, second, micros * 1000).ok()?;
        let offset = self.offset_seconds.map(Offset::from_seconds).transpose().ok()?;
        Some(DateTime { civil: date.to_datetime(time), offset }.into())
    }
}

/// The text that is still to be read.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn after(&mut self, mark: char) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(mark)?;
        Some(self)
    }

    fn skip_blanks(&mut self) -> bool {
        let before = self.0.len();
        self.0 = self.0.trim_start_matches([' ', '\t']);
        self.0.len() < before
    }

    fn digits(&mut self, most: usize) -> &'a str {
        let length = self.0.bytes().take(most).take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.0.split_at(length);
        self.0 = rest;
        digits
    }

    fn number<T: std::str::FromStr>(&mut self, fewest: usize, most: usize) -> Option<T> {
        Some(self.digits(most)).filter(|digits| digits.len() >= fewest)?.parse().ok()
    }

    /// Seconds east of UTC.
    fn zone(&mut self) -> Option<i32> {
        self.skip_blanks();
        if self.after('Z').is_some() {
            return Some(0);
        }
        let sign = if self.after('-').is_some() { -1 } else { self.after('+').map(|_| 1)? };
        let hours: i32 = self.number(1, 2)?;
        let minutes: i32 = self.after(':').map_or(Some(0), |rest| rest.number(2, 2))?;
        Some(sign * (hours * 3600 + minutes * 60))
    }
}
