//! `datetime.strptime`.

use std::collections::HashMap;

use jiff::ToSpan;
use jiff::civil::{Date, DateTime, ISOWeekDate, Time, Weekday};
use jiff::tz::Offset;

use super::{MONTHS, WEEKDAYS, expansion};
use crate::regex::{Flags, Regex, escape};

/// The time, and its offset if the format reads one.
pub fn strptime(text: &str, format: &str) -> Result<(DateTime, Option<Offset>), String> {
    let mut directives = Vec::new();
    let pattern = pattern(format, &mut directives)?;
    let found = Regex::with_flags(&pattern, Flags::IGNORECASE | Flags::ASCII)
        .and_then(|regex| regex.match_start(text))
        .map_err(|error| error.to_string())?
        .ok_or_else(|| format!("time data '{text}' does not match format '{format}'"))?;
    if found.range().end < text.len() {
        return Err(format!("unconverted data remains: {}", &text[found.range().end..]));
    }
    let fields =
        Fields(directives.into_iter().zip(found.groups().iter().flatten().copied()).collect());
    let civil = fields.date().and_then(|date| Ok(date.to_datetime(fields.time()?)));
    civil.and_then(|civil| Ok((civil, fields.offset()?))).map_err(|error| error.to_string())
}

/// A pattern with one group for each directive.
fn pattern(format: &str, directives: &mut Vec<char>) -> Result<String, String> {
    let mut out = String::new();
    let mut rest = format.chars().peekable();
    while let Some(character) = rest.next() {
        if character.is_whitespace() {
            while rest.next_if(|next| next.is_whitespace()).is_some() {}
            out += r"\s+";
        } else if character != '%' || rest.next_if_eq(&'%').is_some() {
            out += &escape(&character.to_string());
        } else {
            let letter = rest.next().ok_or_else(|| format!("stray % in format '{format}'"))?;
            if let ('c' | 'x' | 'X', Some(longer)) = (letter, expansion(letter)) {
                out += &pattern(&longer.replace("%e", "%d"), directives)?;
                continue;
            }
            let field = field_pattern(letter)
                .ok_or_else(|| format!("'{letter}' is a bad directive in format '{format}'"))?;
            out += &format!("({field})");
            directives.push(letter);
        }
    }
    Ok(out)
}

fn field_pattern(letter: char) -> Option<String> {
    let short = |names: &[&str]| names.iter().map(|name| &name[..3]).collect::<Vec<_>>().join("|");
    Some(match letter {
        'a' => short(&WEEKDAYS),
        'A' => WEEKDAYS.join("|"),
        'b' => short(&MONTHS),
        'B' => MONTHS.join("|"),
        'd' => r"3[01]|[12]\d|[0 ]?[1-9]".into(),
        'f' => r"\d{1,6}".into(),
        'G' | 'Y' => r"\d{4}".into(),
        'H' => r"2[0-3]|[01]?\d".into(),
        'I' | 'm' => "1[0-2]|0?[1-9]".into(),
        'j' => r"36[0-6]|3[0-5]\d|[0-2]?\d?\d".into(),
        'M' | 'S' => r"[0-5]?\d".into(),
        'p' => "am|pm".into(),
        'u' => "[1-7]".into(),
        'U' | 'V' | 'W' => r"5[0-3]|[0-4]?\d".into(),
        'w' => "[0-6]".into(),
        'y' => r"\d\d".into(),
        'z' => r"[+-]\d\d:?[0-5]\d(?::?[0-5]\d)?|(?-i:Z)".into(),
        'Z' => "[a-z]{3,5}".into(),
        _ => return None,
    })
}

struct Fields<'a>(HashMap<char, &'a str>);

impl Fields<'_> {
    fn number<T: std::str::FromStr>(&self, letter: char) -> Option<T> {
        self.0.get(&letter)?.trim().parse().ok()
    }

    /// The place in `names` of the long or short name under either directive.
    fn named(&self, letters: [char; 2], names: &[&str]) -> Option<i8> {
        let text = letters.iter().find_map(|letter| self.0.get(letter))?.get(..3)?;
        names.iter().position(|name| name[..3].eq_ignore_ascii_case(text)).map(|index| index as i8)
    }

    fn weekday(&self) -> Option<Weekday> {
        let day = self.named(['a', 'A'], &WEEKDAYS).or(self.number('w')).or(self.number('u'))?;
        Weekday::from_sunday_zero_offset(day % 7).ok()
    }

    fn date(&self) -> Result<Date, jiff::Error> {
        let short_year =
            self.number('y').map(|year: i16| year + if year < 69 { 2000 } else { 1900 });
        let year = self.number('Y').or(short_year).unwrap_or(1900);
        let new_year = Date::new(year, 1, 1)?;
        if let Some(day) = self.number::<i16>('j') {
            return new_year.checked_add((day - 1).days());
        }
        if let Some(weekday) = self.weekday() {
            if let (Some(year), Some(week)) = (self.number('G'), self.number('V')) {
                return Ok(ISOWeekDate::new(year, week, weekday)?.date());
            }
            for (letter, first_day) in [('U', Weekday::Sunday), ('W', Weekday::Monday)] {
                if let Some(week) = self.number::<i16>(letter) {
                    let first_week = new_year.nth_weekday_of_month(1, first_day)?;
                    let days = (week - 1) * 7 + i16::from(weekday.since(first_day));
                    return first_week.checked_add(days.days());
                }
            }
        }
        let month = self.named(['b', 'B'], &MONTHS).map(|index| index + 1).or(self.number('m'));
        Date::new(year, month.unwrap_or(1), self.number('d').unwrap_or(1))
    }

    fn time(&self) -> Result<Time, jiff::Error> {
        let afternoon = self.0.get(&'p').is_some_and(|half| half.eq_ignore_ascii_case("pm"));
        let on_dial = self.number('I').map(|hour: i8| hour % 12 + if afternoon { 12 } else { 0 });
        let fraction = self.0.get(&'f').and_then(|digits| format!("{digits:0<9}").parse().ok());
        Time::new(
            self.number('H').or(on_dial).unwrap_or(0),
            self.number('M').unwrap_or(0),
            self.number('S').unwrap_or(0),
            fraction.unwrap_or(0),
        )
    }

    fn offset(&self) -> Result<Option<Offset>, jiff::Error> {
        let Some(text) = self.0.get(&'z') else { return Ok(None) };
        let digits = text.chars().filter_map(|digit| digit.to_digit(10));
        let seconds: u32 = digits.zip([36_000, 3600, 600, 60, 10, 1]).map(|(a, b)| a * b).sum();
        let sign = if text.starts_with('-') { -1 } else { 1 };
        Offset::from_seconds(sign * seconds as i32).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::strptime;

    #[test]
    fn reads_what_python_reads() {
        for (text, format, expected) in [
            ("2021-1-3  4:05", "%Y-%m-%d %H:%M", "2021-01-03T04:05:00"),
            ("3 FEB 68 12am .5", "%d %b %y %I%p .%f", "2068-02-03T00:00:00.5"),
            ("Sun Jan  3 00:05:09 2021", "%c", "2021-01-03T00:05:09"),
            ("2020 366", "%Y %j", "2020-12-31T00:00:00"),
            ("2021 01 1", "%Y %W %w", "2021-01-04T00:00:00"),
        ] {
            assert_eq!(strptime(text, format).unwrap().0.to_string(), expected);
        }
        assert_eq!(strptime("-05:30", "%z").unwrap().1.unwrap().seconds(), -19_800);
        for (text, format) in [("02-30", "%m-%d"), ("2021x", "%Y"), ("1", "%s"), ("", "%")] {
            assert!(strptime(text, format).is_err(), "{text}");
        }
    }
}
