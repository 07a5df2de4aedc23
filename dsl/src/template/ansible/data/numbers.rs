//! Logarithms, powers and sizes.

use pycompat::size::{self, Unit};

use crate::template::python::{BEYOND_FLOATS, to_float};
use crate::template::{Argument, Call, Function, Result};
use crate::value::Value;

pub const FILTERS: &[Function] = &[
    Function::new("human_readable", human_readable),
    Function::new("human_to_bytes", human_to_bytes),
    Function::new("log", log),
    Function::new("pow", pow),
    Function::new("root", root),
];

pub const TESTS: &[Function] = &[Function::new("isnan", is_nan), Function::new("nan", is_nan)];

fn operand(filter: &str, value: &Value) -> Result<f64> {
    value.as_float().ok_or_else(|| match value.type_name() {
        "int" => BEYOND_FLOATS.into(),
        kind => format!("{filter}() can only be used on numbers, not {kind}").into(),
    })
}

/// Python raises an error where finite operands give no finite result.
fn checked(result: f64, operands: [f64; 2]) -> Result<Value> {
    if result.is_finite() || !operands.into_iter().all(f64::is_finite) {
        return Ok(result.into());
    }
    Err(if result == f64::INFINITY { "math range error" } else { "math domain error" }.into())
}

fn log(call: &Call) -> Result<Value> {
    let [base] = call.arguments(["base"])?;
    let number = operand("log", call.input)?;
    let base = operand("log", &base.or(std::f64::consts::E))?;
    if base <= 0.0 {
        return Err("math domain error".into());
    }
    checked(if base == 10.0 { number.log10() } else { number.ln() / base.ln() }, [number, base])
}

fn pow(call: &Call) -> Result<Value> {
    let [power] = call.arguments(["y"])?;
    let (number, power) = (operand("pow", call.input)?, operand("pow", power.required()?)?);
    checked(number.powf(power), [number, power])
}

fn root(call: &Call) -> Result<Value> {
    let [base] = call.arguments(["base"])?;
    let (number, base) = (operand("root", call.input)?, base.or(2));
    match to_float(&base).map_or_else(|| operand("root", &base), Ok)? {
        0.0 => Err("float division by zero".into()),
        2.0 => checked(number.sqrt(), [number, 2.0]),
        base => checked(number.powf(1.0 / base), [number, base]),
    }
}

fn unit(isbits: Argument) -> Unit {
    if isbits.flag_or(false) { Unit::Bits } else { Unit::Bytes }
}

fn human_readable(call: &Call) -> Result<Value> {
    let [isbits, letter] = call.arguments(["isbits", "unit"])?;
    let number = call.subject().float();
    let number =
        number.map_err(|cause| format!("human_readable() failed on bad input: {cause}"))?;
    let letter = letter.optional_str()?;
    Ok(size::bytes_to_human(number, unit(isbits), letter).into())
}

fn human_to_bytes(call: &Call) -> Result<Value> {
    let [suffix, isbits] = call.arguments(["default_unit", "isbits"])?;
    let size =
        size::human_to_bytes(&call.input.to_string(), Some(suffix.str_or("")?), unit(isbits));
    Ok(size.map_err(|cause| format!("human_to_bytes() can't interpret the input: {cause}"))?.into())
}

fn is_nan(call: &Call) -> Result<Value> {
    call.arguments([])?;
    Ok(call.input.as_float().is_some_and(f64::is_nan).into())
}
