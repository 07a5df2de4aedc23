//! The filters that make or round numbers.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;
use pycompat::number::parse_float;

use crate::template::python::{self, BEYOND_FLOATS, Operator, parse_int, to_float};
use crate::template::{Call, Function, Result};
use crate::value::{INTEGER_TOO_LARGE, TimeDelta, Value, has_too_many_digits};

pub const FILTERS: &[Function] = &[
    Function::new("int", int),
    Function::new("float", float),
    Function::new("abs", abs),
    Function::new("round", round),
    Function::new("filesizeformat", file_size),
];

/// Floats have no digits further than this from the point.
const MAX_PLACES: i128 = 330;

fn int(call: &Call) -> Result<Value> {
    let [default, base] = call.arguments(["default", "base"])?;
    let base = u32::try_from(base.int_or(10)?).unwrap_or(u32::MAX);
    let exact = match call.input {
        Value::Str(text) => parse_int(text, base),
        other => other.as_integer().map(|number| number.into_owned().into()),
    };
    match exact.or_else(|| Value::truncated(to_float(call.input)?)) {
        Some(number) => Ok(number),
        None if call.input.as_str().is_some_and(|text| is_endless_number(text.trim(), base)) => {
            Err(INTEGER_TOO_LARGE.into())
        }
        None => Ok(default.or(0)),
    }
}

fn is_endless_number(text: &str, base: u32) -> bool {
    let base = if (2..=36).contains(&base) { base } else { 10 };
    has_too_many_digits(text, base) && text.chars().skip(2).all(|digit| digit.is_digit(base))
}

fn float(call: &Call) -> Result<Value> {
    let [default] = call.arguments(["default"])?;
    match to_float(call.input) {
        None if call.input.is_number() => Err(BEYOND_FLOATS.into()),
        number => Ok(number.map_or_else(|| default.or(0.0), Value::from)),
    }
}

fn abs(call: &Call) -> Result<Value> {
    call.arguments([])?;
    let is_negative = match (call.input.as_object::<TimeDelta>(), call.input.as_integer()) {
        (Some(delta), _) => delta.micros < 0,
        (None, Some(number)) => number.is_negative(),
        (None, None) => call.subject().float()?.is_sign_negative(),
    };
    if is_negative {
        python::negate(call.input)
    } else {
        Operator::Multiply.apply(call.input, &1.into())
    }
}

fn round(call: &Call) -> Result<Value> {
    let [places, method] = call.arguments(["precision", "method"])?;
    let method = method.str_or("common")?;
    if let ("common", Some(number)) = (method, call.input.as_integer()) {
        return Ok(round_integer(&number, places.int_or(0)?).into());
    }
    let (number, places) =
        (call.subject().float()?, places.int_or(0)?.clamp(-MAX_PLACES, MAX_PLACES));
    let scale = 10_f64.powi(places as i32);
    Ok(match method {
        "ceil" => ((number * scale).ceil() / scale + 0.0).into(),
        "floor" => ((number * scale).floor() / scale).into(),
        // Through decimal digits, so that 2.675, which is a little less, goes down.
        "common" if places >= 0 => parse_float(&format!("{number:.*}", places as usize)).into(),
        "common" => {
            let unit = 10_f64.powi(places.abs().min(308) as i32);
            ((number / unit).round_ties_even() * unit).into()
        }
        _ => return Err("method must be common, ceil or floor".into()),
    })
}

fn round_integer(number: &BigInt, places: i128) -> BigInt {
    // A unit with more digits than the number has bits gives 0, as does any larger one.
    let zeros = python::size(places.saturating_neg()).min(number.bits() as usize);
    let unit = BigInt::from(10).pow(zeros as u32);
    let (units, rest) = number.div_mod_floor(&unit);
    let twice = rest * 2;
    let goes_up = twice > unit || twice == unit && units.is_odd();
    (units + u8::from(goes_up)) * unit
}

fn file_size(call: &Call) -> Result<Value> {
    let is_binary = call.arguments(["binary"])?[0].flag_or(false);
    let bytes = to_float(call.input).ok_or("the input must be a number")?;
    let (base, units): (f64, _) = match is_binary {
        true => (1024.0, ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB", "YiB"]),
        false => (1000.0, ["kB", "MB", "GB", "TB", "PB", "EB", "ZB", "YB"]),
    };
    if bytes < base {
        return Ok(format!("{} Byte{}", bytes as i128, if bytes == 1.0 { "" } else { "s" }).into());
    }
    let power = (1..8).find(|power| bytes < base.powi(power + 1)).unwrap_or(8);
    // In this order, which decides the last digits.
    let amount = base * bytes / (base as u128).pow(power as u32 + 1) as f64;
    Ok(format!("{amount:.1} {}", units[power as usize - 1]).into())
}
