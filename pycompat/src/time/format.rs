//! `strftime` as glibc does it: an unknown directive is copied, never an error.

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ZonedDateTime};

use super::{MONTHS, WEEKDAYS, expansion};

const WIDEST_FIELD: usize = 1024;

/// `time.strftime`, which knows no `%f`.
pub fn strftime(format: &str, time: &ZonedDateTime) -> String {
    Moment { microseconds: None, ..Moment::of(time) }.format(format)
}

/// `datetime.strftime`, for a time in a named zone.
pub fn strftime_zoned(format: &str, time: &ZonedDateTime) -> String {
    Moment::of(time).format(format)
}

/// `datetime.strftime`. A naive time has no offset.
pub fn strftime_datetime(format: &str, civil: DateTime, offset: Option<Offset>) -> String {
    let zone = match offset {
        None => String::new(),
        Some(Offset::UTC) => "UTC".into(),
        Some(offset) => format!("UTC{}", offset_text(offset, ":")),
    };
    Moment { civil, offset, zone, microseconds: Some(civil.subsec_nanosecond() / 1000) }
        .format(format)
}

/// `+02:00`, with this between the hours and the minutes.
pub fn offset_text(offset: Offset, separator: &str) -> String {
    let sign = if offset.is_negative() { '-' } else { '+' };
    let minutes = offset.seconds().abs() / 60;
    format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
}

struct Moment {
    civil: DateTime,
    offset: Option<Offset>,
    zone: String,
    /// Only a `datetime` has them, and only it knows `%:z`.
    microseconds: Option<i32>,
}

impl Moment {
    fn of(time: &ZonedDateTime) -> Self {
        let zone = time.time_zone().to_offset_info(time.timestamp()).abbreviation().to_string();
        let (civil, offset) = (time.datetime(), Some(time.offset()));
        Self { civil, offset, zone, microseconds: Some(civil.subsec_nanosecond() / 1000) }
    }

    fn format(&self, format: &str) -> String {
        let (mut out, mut rest) = (String::new(), format);
        while let Some((before, after)) = rest.split_once('%') {
            out += before;
            if let Some(tail) = after.strip_prefix(":z").filter(|_| self.microseconds.is_some()) {
                out.extend(self.offset.map(|offset| offset_text(offset, ":")));
                rest = tail;
                continue;
            }
            let after_flags = after.trim_start_matches(['-', '_', '0', '^', '#']);
            let after_width = after_flags.trim_start_matches(|next: char| next.is_ascii_digit());
            let flags = &after[..after.len() - after_flags.len()];
            let width = after_flags[..after_flags.len() - after_width.len()].parse().unwrap_or(0);
            let mut tail = after_width.strip_prefix(['E', 'O']).unwrap_or(after_width).chars();
            match tail.next().and_then(|letter| self.field(letter, flags, WIDEST_FIELD.min(width)))
            {
                Some(field) => out += &field,
                None => out += &rest[before.len()..rest.len() - tail.as_str().len()],
            }
            rest = tail.as_str();
        }
        out + rest
    }

    fn field(&self, letter: char, flags: &str, width: usize) -> Option<String> {
        let padding = flags.chars().rfind(|flag| matches!(flag, '-' | '_' | '0'));
        if let Some((number, digits)) = self.number(letter) {
            let wide = width.max(digits);
            return Some(match (padding, letter) {
                (Some('-'), _) => format!("{number:width$}"),
                (Some('_'), _) | (None, 'e' | 'k' | 'l' | 's') => format!("{number:wide$}"),
                _ => format!("{number:0wide$}"),
            });
        }
        let text = match self.text(letter)? {
            text if flags.contains('#') && matches!(letter, 'p' | 'Z') => text.to_lowercase(),
            text if flags.contains(['^', '#']) && letter != 'P' => text.to_uppercase(),
            text => text,
        };
        Some(if padding == Some('0') {
            format!("{text:0>width$}")
        } else {
            format!("{text:>width$}")
        })
    }

    /// A numeric field and its usual width.
    fn number(&self, letter: char) -> Option<(i64, usize)> {
        let time = self.civil;
        let iso = time.date().iso_week_date();
        let from_sunday = i64::from(time.weekday().to_sunday_zero_offset());
        let from_monday = i64::from(time.weekday().to_monday_zero_offset());
        let day_of_year = i64::from(time.day_of_year());
        Some(match letter {
            'C' => ((time.year() / 100).into(), 2),
            'd' | 'e' => (time.day().into(), 2),
            'f' => (self.microseconds?.into(), 6),
            'G' => (iso.year().into(), 1),
            'g' => ((iso.year() % 100).into(), 2),
            'H' | 'k' => (time.hour().into(), 2),
            'I' | 'l' => (((time.hour() + 11) % 12 + 1).into(), 2),
            'j' => (day_of_year, 3),
            'm' => (time.month().into(), 2),
            'M' => (time.minute().into(), 2),
            's' => (self.timestamp()?.as_second(), 1),
            'S' => (time.second().into(), 2),
            'u' => (from_monday + 1, 1),
            'U' => ((day_of_year + 6 - from_sunday) / 7, 2),
            'V' => (iso.week().into(), 2),
            'w' => (from_sunday, 1),
            'W' => ((day_of_year + 6 - from_monday) / 7, 2),
            'y' => ((time.year() % 100).into(), 2),
            'Y' => (time.year().into(), 1),
            _ => return None,
        })
    }

    fn timestamp(&self) -> Option<Timestamp> {
        self.offset.map_or_else(TimeZone::system, TimeZone::fixed).to_timestamp(self.civil).ok()
    }

    fn text(&self, letter: char) -> Option<String> {
        let weekday = WEEKDAYS[self.civil.weekday().to_sunday_zero_offset() as usize];
        let month = MONTHS[self.civil.month() as usize - 1];
        let half = if self.civil.hour() < 12 { "AM" } else { "PM" };
        Some(match letter {
            'a' => weekday[..3].into(),
            'A' => weekday.into(),
            'b' | 'h' => month[..3].into(),
            'B' => month.into(),
            'p' => half.into(),
            'P' => half.to_lowercase(),
            'z' => self.offset.map(|offset| offset_text(offset, "")).unwrap_or_default(),
            'Z' => self.zone.clone(),
            'n' => "\n".into(),
            't' => "\t".into(),
            '%' => "%".into(),
            _ => self.format(expansion(letter)?),
        })
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use jiff::tz::Offset;

    use super::strftime_datetime;

    #[test]
    fn directives_flags_and_unknowns() {
        let time = date(2021, 1, 3).at(0, 5, 9, 42_000);
        let format = |format| strftime_datetime(format, time, Some(Offset::UTC));
        assert_eq!(
            format("%c|%r|%f|%z %Z"),
            "Sun Jan  3 00:05:09 2021|12:05:09 AM|000042|+0000 UTC"
        );
        assert_eq!(format("%G-%V %U %W %j %s"), "2020-53 01 00 003 1609632309");
        assert_eq!(format("%-d %_m %^b %6Y %Q %"), "3  1 JAN 002021 %Q %");
    }
}
