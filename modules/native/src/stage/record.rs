//! The list of what the tasks on a stage did beside changing files. Each of its processes, of any
//! user, appends to one file, with a line of JSON for each note.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use rustix::time::{ClockId, clock_gettime};
use wire::stage::{Note, Prediction, Verb};

pub fn path() -> PathBuf {
    Path::new(super::WINGS).join("record")
}

/// It fails only on a stage that is full, which ends the rehearsal.
pub fn add(note: &Note) {
    let line = serde_json::to_string(note).unwrap_or_default() + "\n";
    let _ =
        File::options().append(true).open(path()).and_then(|mut it| it.write_all(line.as_bytes()));
}

pub fn length() -> u64 {
    fs::metadata(path()).map_or(0, |file| file.len())
}

/// The notes of the record at `path` that came after it had this length.
pub fn read(path: &Path, length: u64) -> Vec<Note> {
    let mut text = String::new();
    let _ = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::Start(length)).and(file.read_to_string(&mut text))
    });
    text.lines().flat_map(serde_json::from_str).collect()
}

pub fn predictions() -> Vec<Prediction> {
    let predicted = |note| if let Note::Predicted(it) = note { Some(it) } else { None };
    read(&path(), 0).into_iter().filter_map(predicted).collect()
}

/// Each service that the play has told to do something, and whether it would be running now.
/// A later entry replaces an earlier one.
pub fn services() -> impl Iterator<Item = (String, bool)> {
    predictions().into_iter().filter_map(|it| match it {
        Prediction::Service { name, verb, .. } => Some((name, verb != Verb::Stop)),
        _ => None,
    })
}

pub fn is_running(service: &str) -> Option<bool> {
    services().filter(|(name, _)| name == service).last().map(|(_, is_running)| is_running)
}

pub fn has_services() -> bool {
    services().next().is_some()
}

/// In nanoseconds since the epoch. No file that has been written so far is any newer.
pub fn now() -> i64 {
    nanoseconds(ClockId::Realtime)
}

/// No file that is written from now on is any older. The clock of files lags by up to a tick.
pub fn file_time() -> i64 {
    nanoseconds(ClockId::RealtimeCoarse)
}

fn nanoseconds(clock: ClockId) -> i64 {
    let time = clock_gettime(clock);
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}
