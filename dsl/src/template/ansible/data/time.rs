//! Times to and from text.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use pycompat::time;

use crate::template::python::to_float;
use crate::template::{Call, Function, Result};
use crate::value::{DateTime, Value};

pub const FILTERS: &[Function] =
    &[Function::new("strftime", strftime), Function::new("to_datetime", to_datetime)];

fn strftime(call: &Call) -> Result<Value> {
    let [second, utc] = call.arguments(["second", "utc"])?;
    let moment = match second.given() {
        None => Timestamp::now(),
        Some(second) => (to_float(second).filter(|seconds| seconds.is_finite()))
            .and_then(|seconds| Timestamp::from_microsecond((seconds * 1e6).round() as i64).ok())
            .ok_or_else(|| format!("Invalid value for epoch value ({second})"))?,
    };
    let as_datetime = call.renderer.release().formats_as_datetime;
    let zone = match utc.flag_or(false) {
        true if as_datetime => TimeZone::UTC,
        true => TimeZone::posix("GMT0").unwrap_or(TimeZone::UTC),
        false => TimeZone::system(),
    };
    let format = if as_datetime { time::strftime_zoned } else { time::strftime };
    Ok(format(call.subject().str()?, &moment.to_zoned_datetime(zone)).into())
}

fn to_datetime(call: &Call) -> Result<Value> {
    let [format] = call.arguments(["format"])?;
    let format = format.str_or("%Y-%m-%d %H:%M:%S")?;
    let (civil, offset) = time::strptime(call.subject().str()?, format)?;
    Ok(DateTime { civil, offset }.into())
}
