//! The access and modification times that `file` sets.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use machine::paths;
use rustix::fs::{AtFlags, CWD, Timespec, UTIME_NOW, UTIME_OMIT, utimensat};
use wire::arguments;
use wire::module::{OrFail, Result, Stop};

use super::State;
use crate::context::Context;
use crate::support::attributes::Changes;

arguments! {
    pub struct Timestamps {
        modification_time: Option<String>,
        modification_time_format: String = "%Y%m%d%H%M.%S",
        access_time: Option<String>,
        access_time_format: String = "%Y%m%d%H%M.%S",
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Time {
    Preserve,
    Now,
    At(i64),
}

pub(super) struct Times {
    modified: Time,
    accessed: Time,
}

impl Timestamps {
    pub(super) fn parse(&self, state: State) -> Result<Times> {
        let parse = |text: &Option<String>, format: &str| match text.as_deref() {
            None if state == State::Touch => Ok(Time::Now),
            None | Some("preserve") => Ok(Time::Preserve),
            Some("now") => Ok(Time::Now),
            Some(text) => epoch(text, format).map(Time::At).or_fail(|| {
                format!("Error while obtaining timestamp for time {text} using format {format}")
            }),
        };
        Ok(Times {
            modified: parse(&self.modification_time, &self.modification_time_format)?,
            accessed: parse(&self.access_time, &self.access_time_format)?,
        })
    }
}

fn epoch(text: &str, format: &str) -> std::result::Result<i64, String> {
    let (civil, offset) = pycompat::time::strptime(text, format)?;
    let zone = offset.map_or_else(jiff::tz::TimeZone::system, jiff::tz::TimeZone::fixed);
    Ok(zone.to_timestamp(civil).map_err(|error| error.to_string())?.as_second())
}

impl Times {
    pub(super) fn apply(&self, context: &Context, path: &Path) -> Result<Changes> {
        let mut changes = Changes::default();
        if (self.modified, self.accessed) == (Time::Preserve, Time::Preserve) {
            return Ok(changes);
        }
        let refusal = |error: std::io::Error| {
            Stop::failed(format!("Error while updating modification or access time: {error}"))
                .with("path", paths::text(path))
        };
        let current = path.metadata().map_err(refusal)?;
        let modified = paths::seconds(current.mtime(), current.mtime_nsec());
        let accessed = paths::seconds(current.atime(), current.atime_nsec());
        for (key, before, wanted) in
            [("mtime", modified, self.modified), ("atime", accessed, self.accessed)]
        {
            match wanted {
                Time::Now => changes.note(key, before, paths::now()),
                Time::At(after) if after as f64 != before => {
                    changes.note(key, before, after as f64)
                }
                _ => {}
            }
        }
        if changes.any() && !context.check_mode() {
            let times = rustix::fs::Timestamps {
                last_access: self.accessed.timespec(),
                last_modification: self.modified.timespec(),
            };
            utimensat(CWD, path, &times, AtFlags::empty())
                .map_err(|error| refusal(error.into()))?;
        }
        Ok(changes)
    }
}

impl Time {
    fn timespec(self) -> Timespec {
        match self {
            Self::Preserve => Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
            Self::Now => Timespec { tv_sec: 0, tv_nsec: UTIME_NOW },
            Self::At(seconds) => Timespec { tv_sec: seconds, tv_nsec: 0 },
        }
    }
}
