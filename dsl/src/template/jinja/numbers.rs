//! The filters that make or round numbers.

use crate::template::python::{self, Operator, parse_float, parse_int, to_float};
use crate::template::{Call, Function, Result};
use crate::value::{TimeDelta, Value};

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
    let exact = call.input.as_str().map_or(call.input.as_int(), |text| parse_int(text, base));
    match (exact, to_float(call.input).filter(|number| number.is_finite())) {
        (Some(number), _) => Ok(number.into()),
        (None, Some(number)) if number.abs() < i128::MAX as f64 => Ok((number as i128).into()),
        (None, Some(_)) => Err(python::too_large()),
        (None, None) => Ok(default.or(0)),
    }
}

fn float(call: &Call) -> Result<Value> {
    let [default] = call.arguments(["default"])?;
    Ok(to_float(call.input).map_or_else(|| default.or(0.0), Value::from))
}

fn abs(call: &Call) -> Result<Value> {
    call.arguments([])?;
    let is_negative = match call.input.as_object::<TimeDelta>() {
        Some(delta) => delta.micros < 0,
        None => call.subject().float()?.is_sign_negative(),
    };
    if is_negative {
        python::negate(call.input)
    } else {
        Operator::Multiply.apply(call.input, &1.into())
    }
}

fn round(call: &Call) -> Result<Value> {
    let [places, method] = call.arguments(["precision", "method"])?;
    let (number, places) =
        (call.subject().float()?, places.int_or(0)?.clamp(-MAX_PLACES, MAX_PLACES));
    let scale = 10_f64.powi(places as i32);
    Ok(match (method.str_or("common")?, call.input.as_int()) {
        ("ceil", _) => ((number * scale).ceil() / scale + 0.0).into(),
        ("floor", _) => ((number * scale).floor() / scale).into(),
        ("common", Some(number)) => round_integer(number, places)?.into(),
        // Through decimal digits, so that 2.675, which is a little less, goes down.
        ("common", None) if places >= 0 => {
            parse_float(&format!("{number:.*}", places as usize)).into()
        }
        ("common", None) => {
            let unit = 10_f64.powi(places.abs().min(308) as i32);
            ((number / unit).round_ties_even() * unit).into()
        }
        _ => return Err("method must be common, ceil or floor".into()),
    })
}

fn round_integer(number: i128, places: i128) -> Result<i128> {
    let Some(unit) = 10_i128.checked_pow(python::size(-places) as u32) else { return Ok(0) };
    let (units, rest) = (number.div_euclid(unit), number.rem_euclid(unit));
    let goes_up = rest > unit - rest || rest == unit - rest && units % 2 != 0;
    (units + i128::from(goes_up)).checked_mul(unit).ok_or_else(python::too_large)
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
    Ok(format!("{:.1} {}", bytes / base.powi(power), units[power as usize - 1]).into())
}
