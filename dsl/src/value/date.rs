//! Python's `datetime`.

use jiff::civil;
use jiff::tz::Offset;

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
        if let Some(offset) = self.offset {
            let sign = if offset.is_negative() { '-' } else { '+' };
            let minutes = offset.seconds().abs() / 60;
            text += &format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60);
        }
        text
    }
}
