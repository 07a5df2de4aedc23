//! Python's `datetime`.

use std::any::Any;

use jiff::tz::Offset;
use jiff::{SignedDuration, civil};

use super::{Object, Value};

const PARTS: [&str; 3] = ["days", "seconds", "microseconds"];
const MICROS_PER_SECOND: i128 = 1_000_000;
const MICROS_PER_DAY: i128 = 86_400 * MICROS_PER_SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DateTime {
    pub civil: civil::DateTime,
    /// Absent for a naive time.
    pub offset: Option<Offset>,
}

impl DateTime {
    /// Python's `isoformat(separator)`.
    pub fn iso_format(&self, separator: char) -> String {
        let mut text =
            format!("{}{separator}{}", self.civil.date(), self.civil.strftime("%H:%M:%S"));
        let micros = self.civil.subsec_nanosecond() / 1000;
        if micros != 0 {
            text += &format!(".{micros:06}");
        }
        text + &self.iso_offset()
    }

    /// `+02:00`, or nothing for a naive time.
    pub(crate) fn iso_offset(&self) -> String {
        self.offset.map(|offset| pycompat::time::offset_text(offset, ":")).unwrap_or_default()
    }

    /// The time from `earlier` to this one. A naive time and an aware one have none.
    pub(crate) fn since(&self, earlier: &Self) -> Option<TimeDelta> {
        let shift = match (self.offset, earlier.offset) {
            (Some(ours), Some(theirs)) => ours.duration_since(theirs),
            (None, None) => SignedDuration::ZERO,
            _ => return None,
        };
        Some(TimeDelta { micros: (self.civil.duration_since(earlier.civil) - shift).as_micros() })
    }

    pub(super) fn repr(&self) -> String {
        let mut fields = self.civil.strftime("%Y, %-m, %-d, %-H, %-M").to_string();
        match (self.civil.second(), self.civil.subsec_nanosecond() / 1000) {
            (0, 0) => {}
            (second, 0) => fields += &format!(", {second}"),
            (second, micros) => fields += &format!(", {second}, {micros}"),
        }
        match self.offset.map(Offset::seconds) {
            None => {}
            Some(0) => fields += ", tzinfo=datetime.timezone.utc",
            Some(seconds) => {
                let delta = TimeDelta { micros: i128::from(seconds) * MICROS_PER_SECOND };
                fields += &format!(", tzinfo=datetime.timezone({})", delta.repr());
            }
        }
        format!("datetime.datetime({fields})")
    }
}

/// The difference of two dates or times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeDelta {
    pub(crate) micros: i128,
}

impl TimeDelta {
    /// Days, seconds and microseconds. Only the days can be negative.
    pub(crate) fn parts(&self) -> [i128; 3] {
        let rest = self.micros.rem_euclid(MICROS_PER_DAY);
        [self.micros.div_euclid(MICROS_PER_DAY), rest / MICROS_PER_SECOND, rest % MICROS_PER_SECOND]
    }
}

impl Value {
    pub fn time_delta(micros: i128) -> Self {
        Self::object(TimeDelta { micros })
    }

    /// In microseconds.
    pub fn as_time_delta(&self) -> Option<i128> {
        self.as_object::<TimeDelta>().map(|delta| delta.micros)
    }
}

impl Object for TimeDelta {
    fn type_name(&self) -> &'static str {
        "timedelta"
    }

    fn repr(&self) -> String {
        let fields: Vec<String> = std::iter::zip(PARTS, self.parts())
            .filter(|(_, amount)| *amount != 0)
            .map(|(name, amount)| format!("{name}={amount}"))
            .collect();
        let fields = if fields.is_empty() { "0".to_owned() } else { fields.join(", ") };
        format!("datetime.timedelta({fields})")
    }

    fn text(&self) -> String {
        let [days, seconds, micros] = self.parts();
        let mut text = match days {
            0 => String::new(),
            1 | -1 => format!("{days} day, "),
            _ => format!("{days} days, "),
        };
        text += &format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        if micros != 0 {
            text += &format!(".{micros:06}");
        }
        text
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let index = PARTS.iter().position(|part| *part == name)?;
        Some(self.parts()[index].into())
    }

    fn is_truthy(&self) -> bool {
        self.micros != 0
    }

    fn equals(&self, other: &dyn Object) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }
}
