//! Arithmetic on integers.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Pow, Signed, ToPrimitive, Zero};

use super::Operator;
use crate::template::{Result, session};
use crate::value::{INTEGER_TOO_LARGE, MAX_INTEGER_BITS, Value};

/// The result, if it is an integer that is quick to find.
pub fn on_small(operator: Operator, a: i128, b: i128) -> Option<i128> {
    match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::FloorDivide if b > 0 => Some(a.div_euclid(b)),
        Operator::Modulo if b > 0 => Some(a.rem_euclid(b)),
        _ => None,
    }
}

/// `None` where Python goes on with floats.
pub fn on_any(operator: Operator, a: &BigInt, b: &BigInt) -> Result<Option<Value>> {
    let result = match operator {
        Operator::Divide if b.is_zero() => return Err("division by zero".into()),
        Operator::FloorDivide | Operator::Modulo if b.is_zero() => {
            return Err("integer division or modulo by zero".into());
        }
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::FloorDivide => a.div_floor(b),
        Operator::Modulo => a.mod_floor(b),
        Operator::Power if !b.is_negative() => power(a, b)?,
        Operator::Divide => return quotient(a, b).map(|quotient| Some(quotient.into())),
        Operator::Power | Operator::Concatenate => return Ok(None),
    };
    if result.bits() > MAX_INTEGER_BITS {
        return Err(INTEGER_TOO_LARGE.into());
    }
    let words = (a.bits().max(result.bits()) / 64) as usize;
    session::spend(words + words * words / 256)?;
    Ok(Some(result.into()))
}

fn power(base: &BigInt, exponent: &BigInt) -> Result<BigInt> {
    if base.bits() > 1 && exponent * (base.bits() - 1) > MAX_INTEGER_BITS.into() {
        return Err(INTEGER_TOO_LARGE.into());
    }
    // Only the powers of 0, 1 and -1 have an exponent beyond this, and they repeat.
    let exponent = exponent.to_u32().unwrap_or(if exponent.is_even() { 2 } else { 1 });
    Ok(Pow::pow(base, exponent))
}

/// The float that is nearest to `a / b`, which is not always that of `float(a) / float(b)`.
fn quotient(a: &BigInt, b: &BigInt) -> Result<f64> {
    // The whole part gets more bits than a float has, and its last one tells of the remainder.
    let shift = 64 + b.bits() as i32 - a.bits() as i32;
    let (whole, rest) = (a.abs() << shift.max(0)).div_rem(&(b.abs() << (-shift).max(0)));
    let rounded = if rest.is_zero() { whole } else { whole | BigInt::one() }.to_f64();
    let scale = |shift: i32| 2_f64.powi(-shift);
    let size = rounded.map(|size| size * scale(shift / 2) * scale(shift - shift / 2));
    let size = size.filter(|size| size.is_finite());
    let size = size.ok_or("integer division result too large for a float")?;
    Ok(if a.is_negative() == b.is_negative() { size } else { -size })
}
