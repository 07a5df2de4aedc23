//! The reporters that keep a record of the run: as it goes, or summed up at its end.

mod event_log;
mod history;
mod junit;
mod page;
mod profile;

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use dsl::diagnostic::{Diagnostic, Result};
use engine_core::events::{Event, Reporter};
use engine_core::terminal::harmless;

use super::dump::Dump;
use super::labels::conceal;
use super::masking::masked;
pub(super) use event_log::EventLog;
use history::History;

/// Tells the run that one of its files could not be written.
#[derive(Clone, Default)]
pub struct Loss(Arc<AtomicBool>);

impl Loss {
    pub fn has_happened(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub(super) fn note(&self, path: &Path, error: &io::Error) -> Diagnostic {
        self.0.store(true, Relaxed);
        unwritable(path, error)
    }
}

pub(super) enum Summary {
    Profile,
    File { path: PathBuf, file: File, render: fn(&History) -> String },
}

impl Summary {
    pub fn junit(path: PathBuf) -> Result<Self> {
        Ok(Self::File { file: open(&path)?, path, render: junit::render })
    }

    pub fn page(path: PathBuf) -> Result<Self> {
        Ok(Self::File { file: open(&path)?, path, render: page::render })
    }
}

/// Passes every event on to the screen, and gives the summaries when the run is over.
pub(super) struct Recorder {
    screen: Box<dyn Reporter>,
    history: History,
    summaries: Vec<Summary>,
    dump: Dump,
    loss: Loss,
}

impl Recorder {
    pub fn new(screen: Box<dyn Reporter>, summaries: Vec<Summary>, dump: Dump, loss: Loss) -> Self {
        Self { screen, history: History::default(), summaries, dump, loss }
    }
}

impl Reporter for Recorder {
    fn report(&mut self, event: &Event, moment: Instant) {
        let masked = masked(event);
        self.history.add(
            conceal(&masked, &self.dump).as_ref().unwrap_or(&masked),
            moment,
            &self.dump,
        );
        self.screen.report(event, moment);
    }

    fn flush(&mut self) {
        self.screen.flush();
    }

    fn finish(&mut self) {
        for summary in &mut self.summaries {
            let word = match summary {
                Summary::Profile => {
                    Some(Event::Note { verbosity: 0, text: profile::render(&self.history) })
                }
                Summary::File { path, file, render } => {
                    let written = file.write_all(render(&self.history).as_bytes());
                    let error = written.and_then(|()| settle(file)).err();
                    error.map(|error| Event::Error(self.loss.note(path, &error)))
                }
            };
            word.inspect(|word| self.screen.report(word, Instant::now()));
        }
        self.screen.finish();
    }

    fn wants_output(&self) -> bool {
        self.screen.wants_output()
    }
}

/// A new file is private, since results tell much about the hosts.
pub(super) fn create(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(true).mode(0o600).open(path)
}

fn open(path: &Path) -> Result<File> {
    create(path).map_err(|error| unwritable(path, &error))
}

/// Some file systems tell of a failed write only now. A pipe or a terminal has nothing to sync.
fn settle(file: &File) -> io::Result<()> {
    if file.metadata()?.is_file() { file.sync_data() } else { Ok(()) }
}

pub(super) fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("The report '{}' cannot be written: {error}", path.display()))
}

/// Text for XML or HTML, as content or in an attribute.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in harmless(text).chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}
