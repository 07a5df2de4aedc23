//! The attributes, methods and arithmetic of dates, times and their differences.

use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, civil};
use pycompat::time::{strftime_datetime, strptime};

use super::{Operator, tuple};
use crate::template::{Argument, Call, Error, Function, Result};
use crate::value::{DateTime, Object, TimeDelta, Value};

pub const DATE_METHODS: &[Function] = &[
    Function::new("strftime", |call| {
        Ok(format(call.input, call.arguments(["format"])?[0].str()?).into())
    }),
    Function::new("ctime", |call| Ok(format(call.input, "%a %b %e %H:%M:%S %Y").into())),
    Function::new("isoformat", |call| Ok(call.input.to_string().into())),
    Function::new("weekday", |call| Ok(number(day(call)?.weekday().to_monday_zero_offset()))),
    Function::new("isoweekday", |call| Ok(number(day(call)?.weekday().to_monday_one_offset()))),
    Function::new("isocalendar", iso_calendar),
    Function::new("toordinal", |call| {
        Ok((day(call)?.duration_since(civil::date(1, 1, 1)).as_hours() / 24 + 1).into())
    }),
    Function::new("replace", replace),
];

pub const TIME_METHODS: &[Function] = &[
    Function::new("isoformat", iso_format),
    Function::new("date", |call| Ok(Value::Date(day(call)?))),
    Function::new("time", |call| {
        let naive = DateTime { offset: None, ..moment(call)? };
        Ok(naive.iso_format(' ').split(' ').nth(1).into())
    }),
    Function::new("timestamp", |call| {
        Ok((zoned(&moment(call)?)?.timestamp().as_microsecond() as f64 / 1e6).into())
    }),
    Function::new("utcoffset", |call| Ok(moment(call)?.offset.map(as_delta).into())),
    Function::new("astimezone", in_zone),
    Function::new("strptime", |call| {
        let [text, format] = call.arguments(["date_string", "format"])?;
        let (civil, offset) = strptime(text.str()?, format.str()?)?;
        Ok(DateTime { civil, offset }.into())
    }),
    Function::new("fromtimestamp", |call| from_timestamp(call, TimeZone::system())),
    Function::new("utcfromtimestamp", |call| from_timestamp(call, TimeZone::UTC)),
];

pub const DELTA_METHODS: &[Function] = &[Function::new("total_seconds", |call| {
    Ok(call.input.as_object::<TimeDelta>().map(|delta| delta.micros as f64 / 1e6).into())
})];

/// The `tzinfo` of a time.
#[derive(Debug)]
struct Zone(Offset);

impl Object for Zone {
    fn type_name(&self) -> &'static str {
        "timezone"
    }

    fn text(&self) -> String {
        let offset = Some(self.0).filter(|offset| !offset.is_zero());
        format!("UTC{}", DateTime { civil: civil::DateTime::default(), offset }.iso_offset())
    }
}

fn number(number: impl Into<i128>) -> Value {
    Value::Int(number.into())
}

fn out_of_range<E>(_: E) -> Error {
    Error::new("date value out of range")
}

fn as_delta(offset: Offset) -> Value {
    Value::object(TimeDelta { micros: i128::from(offset.seconds()) * 1_000_000 })
}

/// A time, or the midnight of a date.
fn as_time(value: &Value) -> Option<DateTime> {
    match value {
        Value::Date(date) => Some(DateTime { civil: (*date).into(), offset: None }),
        Value::DateTime(time) => Some(**time),
        _ => None,
    }
}

/// `time` as a date if `model` is one.
fn like(model: &Value, time: DateTime) -> Value {
    if matches!(model, Value::Date(_)) { Value::Date(time.civil.date()) } else { time.into() }
}

fn moment(call: &Call) -> Result<DateTime> {
    Ok(as_time(call.input).ok_or("not a date")?)
}

fn day(call: &Call) -> Result<civil::Date> {
    call.arguments([])?;
    Ok(moment(call)?.civil.date())
}

fn zoned(time: &DateTime) -> Result<jiff::ZonedDateTime> {
    time.civil
        .to_zoned_datetime(time.offset.map_or_else(TimeZone::system, TimeZone::fixed))
        .map_err(out_of_range)
}

pub fn format(value: &Value, format: &str) -> Option<String> {
    as_time(value).map(|time| strftime_datetime(format, time.civil, time.offset))
}

pub fn attribute(value: &Value, name: &str) -> Option<Value> {
    let DateTime { civil, offset } = as_time(value)?;
    Some(match name {
        "year" => number(civil.year()),
        "month" => number(civil.month()),
        "day" => number(civil.day()),
        _ if matches!(value, Value::Date(_)) => return None,
        "hour" => number(civil.hour()),
        "minute" => number(civil.minute()),
        "second" => number(civil.second()),
        "microsecond" => number(civil.subsec_nanosecond() / 1000),
        "tzinfo" => offset.map(|offset| Value::object(Zone(offset))).into(),
        _ => return None,
    })
}

fn iso_calendar(call: &Call) -> Result<Value> {
    let date = day(call)?.iso_week_date();
    Ok(tuple([
        number(date.year()),
        number(date.week()),
        number(date.weekday().to_monday_one_offset()),
    ]))
}

fn iso_format(call: &Call) -> Result<Value> {
    let [separator, precision] = call.arguments(["sep", "timespec"])?;
    let separator = separator.str_or("T")?.parse().map_err(|_| "sep must be one character")?;
    let time = moment(call)?;
    let length = match precision.str_or("auto")? {
        "auto" => return Ok(time.iso_format(separator).into()),
        "hours" => 2,
        "minutes" => 5,
        "seconds" => 8,
        "milliseconds" => 12,
        "microseconds" => 15,
        _ => return Err("Unknown timespec value".into()),
    };
    let clock: String =
        strftime_datetime("%H:%M:%S.%f", time.civil, None).chars().take(length).collect();
    Ok(format!("{}{separator}{clock}{}", time.civil.date(), time.iso_offset()).into())
}

fn replace(call: &Call) -> Result<Value> {
    fn part<T: TryFrom<i128> + Into<i128>>(argument: Argument, old: T) -> Result<T> {
        argument.int_or(old.into())?.try_into().map_err(out_of_range)
    }
    let [year, month, day, hour, minute, second, micros, zone] = call.arguments([
        "year",
        "month",
        "day",
        "hour",
        "minute",
        "second",
        "microsecond",
        "tzinfo",
    ])?;
    let DateTime { civil: old, offset } = moment(call)?;
    let civil = civil::DateTime::new(
        part(year, old.year())?,
        part(month, old.month())?,
        part(day, old.day())?,
        part(hour, old.hour())?,
        part(minute, old.minute())?,
        part(second, old.second())?,
        part(micros, old.subsec_nanosecond() / 1000)?.saturating_mul(1000),
    );
    let offset = zone.value.map_or(offset, |zone| zone.as_object::<Zone>().map(|zone| zone.0));
    Ok(like(call.input, DateTime { civil: civil.map_err(out_of_range)?, offset }))
}

fn in_zone(call: &Call) -> Result<Value> {
    let zone = call.arguments(["tz"])?[0].given().and_then(Value::as_object::<Zone>);
    let zone = zone.map_or_else(TimeZone::system, |zone| TimeZone::fixed(zone.0));
    let time = zoned(&moment(call)?)?.with_time_zone(zone);
    Ok(DateTime { civil: time.datetime(), offset: Some(time.offset()) }.into())
}

fn from_timestamp(call: &Call, zone: TimeZone) -> Result<Value> {
    let micros = (call.arguments(["timestamp"])?[0].float()? * 1e6).round() as i64;
    let instant = jiff::Timestamp::from_microsecond(micros).map_err(out_of_range)?;
    Ok(DateTime { civil: zone.to_datetime(instant), offset: None }.into())
}

/// Nothing, if the operator does not apply to these.
pub fn arithmetic(operator: Operator, left: &Value, right: &Value) -> Option<Result<Value>> {
    use Operator::{Add, Divide, FloorDivide, Modulo, Multiply, Subtract};
    let micros = |value: &Value| value.as_object::<TimeDelta>().map(|delta| delta.micros);
    let on_micros = |a: Value, b: Value| operator.apply(&a, &b);
    Some(match (operator, micros(left), micros(right)) {
        (Subtract, None, None) if left.type_name() == right.type_name() => {
            (as_time(left)?.since(&as_time(right)?).map(Value::object))
                .ok_or_else(|| "can't subtract offset-naive and offset-aware datetimes".into())
        }
        (Add, None, Some(micros)) => shifted(left, micros)?,
        (Add, Some(micros), None) => shifted(right, micros)?,
        (Subtract, None, Some(micros)) => shifted(left, -micros)?,
        (Add | Subtract | Modulo, Some(a), Some(b)) => {
            on_micros(a.into(), b.into()).and_then(delta)
        }
        (Divide | FloorDivide, Some(a), Some(b)) => on_micros(a.into(), b.into()),
        (Multiply | Divide | FloorDivide, Some(a), None) if right.as_float().is_some() => {
            on_micros(a.into(), right.clone()).and_then(delta)
        }
        (Multiply, None, Some(b)) if left.as_float().is_some() => {
            on_micros(left.clone(), b.into()).and_then(delta)
        }
        _ => return None,
    })
}

fn delta(micros: Value) -> Result<Value> {
    let micros =
        micros.as_int().or(micros.as_float().map(|micros| micros.round_ties_even() as i128));
    let micros = micros.filter(|micros| i64::try_from(*micros).is_ok());
    Ok(Value::object(TimeDelta { micros: micros.ok_or_else(|| out_of_range(()))? }))
}

fn shifted(start: &Value, micros: i128) -> Option<Result<Value>> {
    let DateTime { civil, offset } = as_time(start)?;
    let step = i64::try_from(micros).map(SignedDuration::from_micros).map_err(out_of_range);
    let civil = step.and_then(|step| civil.checked_add(step).map_err(out_of_range));
    Some(civil.map(|civil| like(start, DateTime { civil, offset })))
}
