//! Arithmetic and comparison.

use std::cmp::Ordering;
use std::sync::Arc;

use super::markup::escaped;
use super::numbers::BEYOND_FLOATS;
use super::{contents, dates, integers, key, made_from, percent_format, repeat, shape, size, text};
use crate::template::finish::{Stage, finish};
use crate::template::objects::Blank;
use crate::template::{Error, Result, limits, session};
use crate::value::{Flavor, TimeDelta, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    /// Jinja's `~`.
    Concatenate,
}

impl Operator {
    fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::FloorDivide => "//",
            Self::Modulo => "%",
            Self::Power => "** or pow()",
            Self::Concatenate => "~",
        }
    }

    pub fn apply(self, left: &Value, right: &Value) -> Result<Value> {
        if self == Self::Concatenate {
            return concatenate(&finish(left, Stage::Data)?, &finish(right, Stage::Data)?);
        }
        let (left, right) = (&*contents(left)?, &*contents(right)?);
        if let Some((a, b)) = left.as_int().zip(right.as_int())
            && let Some(result) = integers::on_small(self, a, b)
        {
            return Ok(result.into());
        }
        if let Some((a, b)) = left.as_integer().zip(right.as_integer())
            && let Some(result) = integers::on_any(self, &a, &b)?
        {
            return Ok(result);
        }
        if let Some((a, b)) = left.as_float().zip(right.as_float()) {
            return self.on_floats(a, b).map(Value::from);
        }
        match (self, left, right) {
            _ if left.is_number() && right.is_number() => Err(BEYOND_FLOATS.into()),
            (Self::Add, Value::Str(a), Value::Str(b))
                if [a, b].iter().any(|it| it.flavor() == Flavor::Markup) =>
            {
                let sum = concatenate(&escaped(left)?.into(), &escaped(right)?.into())?;
                Ok(text(&sum)?.with_flavor(Flavor::Markup).into())
            }
            (Self::Add, Value::Str(_), Value::Str(_)) => concatenate(left, right),
            (Self::Add, Value::List(a), Value::List(b)) => chain(a, b).map(Value::List),
            (Self::Add, Value::Tuple(a), Value::Tuple(b)) => chain(a, b).map(Value::Tuple),
            (Self::Add, Value::Str(_) | Value::List(_) | Value::Tuple(_), _) => {
                let (ours, theirs) = (left.type_name(), right.type_name());
                Err(format!("can only concatenate {ours} (not \"{theirs}\") to {ours}").into())
            }
            (Self::Modulo, Value::Str(format), _) => {
                percent_format(format, &finish(right, Stage::Data)?).map(Value::from)
            }
            (Self::Multiply, _, _) => repeated(left, right)
                .or_else(|| repeated(right, left))
                .unwrap_or_else(|| self.on_dates(left, right)),
            _ => self.on_dates(left, right),
        }
    }

    fn on_dates(self, left: &Value, right: &Value) -> Result<Value> {
        dates::arithmetic(self, left, right).unwrap_or_else(|| {
            let types = format!("'{}' and '{}'", left.type_name(), right.type_name());
            Err(format!("unsupported operand type(s) for {}: {types}", self.symbol()).into())
        })
    }

    fn on_floats(self, a: f64, b: f64) -> Result<f64> {
        let remainder = match a % b {
            rest if rest != 0.0 && (rest < 0.0) != (b < 0.0) => rest + b,
            rest => rest.copysign(b),
        };
        Ok(match self {
            Self::Divide | Self::FloorDivide | Self::Modulo if b == 0.0 => {
                return Err("float division by zero".into());
            }
            Self::Add | Self::Concatenate => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::FloorDivide => ((a - remainder) / b).round(),
            Self::Modulo => remainder,
            Self::Power => Some(a.powf(b))
                .filter(|power| power.is_finite() || !a.is_finite() || !b.is_finite())
                .ok_or("the power is out of range, or not a real number")?,
        })
    }
}

fn concatenate(left: &Value, right: &Value) -> Result<Value> {
    let (start, end) = (text(left)?, text(right)?);
    limits::check_text(start.len() + end.len())?;
    Ok(made_from([left, right], [start.as_str(), &end].concat()))
}

fn chain(start: &[Value], end: &[Value]) -> Result<Arc<Vec<Value>>> {
    limits::check_items(start.len() + end.len())?;
    Ok(Arc::new([start, end].concat()))
}

fn repeated(sequence: &Value, times: &Value) -> Option<Result<Value>> {
    let times = size(times.as_int()?);
    let each = |items: &[Value]| -> Result<Arc<Vec<Value>>> {
        let count = items.len().saturating_mul(times);
        limits::check_items(count)?;
        Ok(Arc::new(items.iter().cycle().take(count).cloned().collect()))
    };
    match sequence {
        Value::Str(text) => Some(repeat(text, times).map(Value::from)),
        Value::List(items) => Some(each(items).map(Value::List)),
        Value::Tuple(items) => Some(each(items).map(Value::Tuple)),
        _ => None,
    }
}

pub fn negate(value: &Value) -> Result<Value> {
    match (value.present()?, value.as_integer(), value.as_object::<TimeDelta>()) {
        (Value::Float(number), ..) => Ok((-number).into()),
        (_, Some(number), _) => Ok((-number.into_owned()).into()),
        (.., Some(delta)) => Ok(Value::object(TimeDelta { micros: -delta.micros })),
        _ => Err(format!("bad operand type for unary -: '{}'", value.type_name()).into()),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
}

impl Comparison {
    pub fn holds(self, left: &Value, right: &Value) -> Result<bool> {
        let (symbol, is_wanted): (&str, fn(Ordering) -> bool) = match self {
            Self::Equal => return equal(left, right),
            Self::NotEqual => return Ok(!equal(left, right)?),
            Self::In => return contains(right, left),
            Self::NotIn => return Ok(!contains(right, left)?),
            Self::Less => ("<", Ordering::is_lt),
            Self::AtMost => ("<=", Ordering::is_le),
            Self::Greater => (">", Ordering::is_gt),
            Self::AtLeast => (">=", Ordering::is_ge),
        };
        let (left, right) = (finish(left, Stage::Data)?, finish(right, Stage::Data)?);
        let has_nan = [&left, &right].iter().any(|it| it.as_float().is_some_and(f64::is_nan));
        Ok(is_wanted(order(&left, symbol, &right)?) && !has_nan)
    }
}

/// The order of two plain values. `symbol` is for the error.
pub fn order(left: &Value, symbol: &str, right: &Value) -> Result<Ordering> {
    left.order(right).map_err(|[left, right]| {
        format!("'{symbol}' not supported between instances of '{left}' and '{right}'").into()
    })
}

pub fn equal(left: &Value, right: &Value) -> Result<bool> {
    let count = |value: &Value| match value {
        Value::Map(map) => Some(map.len()),
        Value::View(view) => Some(view.keys().len()),
        other => other.as_list().map(<[Value]>::len),
    };
    let (left_shape, right_shape) = (shape(left)?, shape(right)?);
    Ok(match (count(&left_shape), count(&right_shape)) {
        (None, None) => {
            session::spend(left_shape.as_str().map_or(0, |text| text.len() / 256))?;
            let is_blank = |value: &Value| value.as_object::<Blank>().is_some();
            left_shape == right_shape && is_blank(left) == is_blank(right)
        }
        (ours, theirs) => {
            ours == theirs && finish(left, Stage::Data)? == finish(right, Stage::Data)?
        }
    })
}

/// Where `wanted` first is among `items`.
pub fn find(items: &[Value], wanted: &Value) -> Result<Option<usize>> {
    session::spend(items.len() / 4)?;
    for (index, item) in items.iter().enumerate() {
        let is_wanted = match (item, wanted) {
            (Value::Str(item), Value::Str(wanted)) => item == wanted,
            _ => equal(wanted, item)?,
        };
        if is_wanted {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn contains(container: &Value, wanted: &Value) -> Result<bool> {
    match &*shape(container)? {
        Value::Map(map) => Ok(map.contains_key(&key(wanted)?)),
        Value::View(view) => {
            Ok(key(wanted)?.as_str().is_some_and(|name| view.peek(name).is_some()))
        }
        Value::List(_) | Value::Tuple(_) => {
            Ok(find(contents(container)?.as_list().unwrap_or_default(), wanted)?.is_some())
        }
        Value::Str(text) => match shape(wanted)?.as_str() {
            Some(part) => session::spend(text.len() / 256).map(|()| text.contains(part)),
            None => Err(Error::new(format!(
                "'in <string>' requires string as left operand, not {}",
                wanted.type_name()
            ))),
        },
        other => Err(format!("argument of type '{}' is not iterable", other.type_name()).into()),
    }
}
