//! Integers of any size. One that fits in 128 bits is always a [`Value::Int`].

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};

use super::Value;

/// Reading, printing and dividing take time by the square of the size, so there is a limit.
pub(crate) const MAX_INTEGER_BITS: u64 = 1 << 20;
pub(crate) const INTEGER_TOO_LARGE: &str = "the integer has more than 1,048,576 bits";

impl From<BigInt> for Value {
    fn from(number: BigInt) -> Self {
        number.to_i128().map_or_else(|| Self::BigInt(Arc::new(number)), Self::Int)
    }
}

impl Value {
    /// Reads a sign and digits, unless there are too many.
    pub fn parse_integer(digits: &str, radix: u32) -> Option<Self> {
        if let Ok(number) = i128::from_str_radix(digits, radix) {
            return Some(number.into());
        }
        if has_too_many_digits(digits, radix) || digits.contains('_') {
            return None;
        }
        BigInt::parse_bytes(digits.as_bytes(), radix).map(Self::from)
    }

    /// Python's `int(number)`, for one that is finite.
    pub(crate) fn truncated(number: f64) -> Option<Self> {
        BigInt::from_f64(number).map(Self::from)
    }

    /// An int of any size, or a bool.
    pub fn as_integer(&self) -> Option<Cow<'_, BigInt>> {
        match self {
            Self::BigInt(number) => Some(Cow::Borrowed(number)),
            _ => self.as_int().map(|number| Cow::Owned(number.into())),
        }
    }

    /// The sum of two integers.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        let small = self.as_int().zip(other.as_int()).and_then(|(a, b)| a.checked_add(b));
        small.map(Self::Int).or_else(|| Some((&*self.as_integer()? + &*other.as_integer()?).into()))
    }

    /// The exact order of two numbers. NaN goes last: a sort needs a total order.
    pub(super) fn order_numbers(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => {
                Some(a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan())))
            }
            (Self::Float(_), _) => other.order_numbers(self).map(Ordering::reverse),
            (_, Self::Float(float)) => {
                let integer = self.as_integer()?;
                Some(match BigInt::from_f64(*float) {
                    Some(whole) => (*integer).cmp(&whole).then(0.0.partial_cmp(&float.fract())?),
                    None if *float < 0.0 => Ordering::Greater,
                    None => Ordering::Less,
                })
            }
            _ => match self.as_int().zip(other.as_int()) {
                Some((a, b)) => Some(a.cmp(&b)),
                None => self.as_integer().zip(other.as_integer()).map(|(a, b)| a.cmp(&b)),
            },
        }
    }
}

pub(crate) fn has_too_many_digits(digits: &str, radix: u32) -> bool {
    digits.len() as f64 * f64::from(radix).log2() > MAX_INTEGER_BITS as f64
}
