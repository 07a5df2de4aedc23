//! Times, durations and text, cut to size.

use std::time::{Duration, Instant};

use jiff::Timestamp;

/// Tells the date of a moment. Its dates never go back, even if the system's do.
pub(super) struct Clock {
    pub origin: Instant,
    pub began: Timestamp,
}

impl Default for Clock {
    fn default() -> Self {
        Self { origin: Instant::now(), began: Timestamp::now() }
    }
}

impl Clock {
    pub fn at(&self, moment: Instant) -> Timestamp {
        self.began.checked_add(moment - self.origin).unwrap_or(self.began)
    }
}

/// `40ms`, `2.5s`, `3m07s` or `1h02m`.
pub(super) fn duration(time: Duration) -> String {
    match time.as_secs() {
        0 => format!("{}ms", time.as_millis()),
        1..60 => format!("{}.{}s", time.as_secs(), time.subsec_millis() / 100),
        seconds @ 60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

/// At most `width` characters, the last of which shows that there were more.
pub(super) fn clip(text: &str, width: usize) -> String {
    match text.chars().nth(width) {
        None => text.into(),
        Some(_) => text.chars().take(width.saturating_sub(1)).chain(['…']).collect(),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
