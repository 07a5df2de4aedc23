//! Standard output and standard error: colour, width, and text that stays text.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use dsl::diagnostic::{Category, Diagnostic, Result};
use dsl::settings::{Release, Setting, Settings, ansible};
use engine_core::events::Event;
use engine_core::terminal::harmless;

use super::palette::{Colour, Palette};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Channel {
    Output,
    Error,
}

/// Write errors are dropped: a closed pipe must not stop a run that is changing hosts.
pub(super) struct Terminal {
    output: BufWriter<Stdout>,
    log: Option<BufWriter<File>>,
    palette: Palette,
    /// The log may hold more than the screen.
    log_verbosity: u8,
    /// The highest level of a note that is shown. The setting `debug` shows all.
    note_verbosity: u8,
    /// Where `-v` says its piece.
    verbose: Channel,
    width: usize,
    pub verbosity: u8,
    release: Release,
    said: HashSet<String>,
}

impl Terminal {
    pub fn new(settings: &Settings, verbosity: u8) -> Result<Self> {
        let columns = rustix::termios::tcgetwinsize(io::stdout()).map_or(0, |size| size.ws_col);
        Ok(Self {
            output: BufWriter::with_capacity(64 << 10, io::stdout()),
            log: open_log(settings).map(BufWriter::new),
            palette: if is_coloured(settings) {
                Palette::new(settings)?
            } else {
                Palette::default()
            },
            log_verbosity: settings.int(&ansible::LOG_VERBOSITY)?.try_into().unwrap_or(0),
            note_verbosity: if settings.is_on(&ansible::DEFAULT_DEBUG) {
                u8::MAX
            } else {
                verbosity
            },
            verbose: if settings.is_on(&ansible::VERBOSE_TO_STDERR) {
                Channel::Error
            } else {
                Channel::Output
            },
            width: usize::from(columns.max(80)) - 1,
            verbosity,
            release: settings.release(),
            said: HashSet::new(),
        })
    }

    pub fn line(&mut self, colour: Colour, text: &str) {
        self.write(Channel::Output, &[(colour, text)]);
    }

    pub fn banner(&mut self, title: &str) {
        let stars = self.width.saturating_sub(title.trim().chars().count()).max(3);
        self.line(Colour::Plain, &format!("\n{} {}", title.trim(), "*".repeat(stars)));
    }

    /// Writes the parts, and ends the line unless they do.
    pub fn write(&mut self, channel: Channel, parts: &[(Colour, &str)]) {
        let (mut shown, mut ends_line) = (String::new(), false);
        for (colour, text) in parts {
            let text = harmless(text);
            ends_line = text.ends_with('\n');
            match self.palette.code(*colour) {
                None => shown += &text,
                // Line by line, so that a pager or a log viewer keeps the colour.
                Some(code) => text.split_inclusive('\n').for_each(|line| {
                    let content = line.trim_end_matches('\n');
                    shown += &format!("\x1b[{code}m{content}\x1b[0m{}", &line[content.len()..]);
                }),
            }
        }
        shown += if ends_line { "" } else { "\n" };
        self.log(parts);
        let _ = match channel {
            Channel::Output => self.output.write_all(shown.as_bytes()),
            Channel::Error => self.output.flush().and(io::stderr().write_all(shown.as_bytes())),
        };
    }

    fn log(&mut self, parts: &[(Colour, &str)]) {
        let Some(log) = &mut self.log else { return };
        let text: String = parts.iter().map(|(_, text)| harmless(text)).collect();
        let (now, process) =
            (pycompat::time::strftime("%F %T", &jiff::ZonedDateTime::now()), std::process::id());
        let level = match parts {
            [(Colour::Error | Colour::Unreachable, _)] => "ERROR",
            [(Colour::Warn, _)] => "WARNING",
            _ => "INFO",
        };
        let _ = writeln!(log, "{now} p={process} n=ansible {level}| {}", text.trim_matches('\n'));
    }

    /// The events that every style of output shows alike.
    pub fn remark(&mut self, event: &Event) {
        match event {
            Event::Note { verbosity: 0, text } => self.line(Colour::Plain, text),
            Event::Note { verbosity, text } if *verbosity <= self.note_verbosity => {
                self.write(self.verbose, &[(Colour::Verbose, text)])
            }
            Event::Note { verbosity, text } if *verbosity <= self.log_verbosity => {
                self.log(&[(Colour::Verbose, text)])
            }
            Event::Warning(warning) if self.is_new(warning) => {
                let (colour, label) = match warning.category {
                    Some(Category::Deprecated) => (Colour::Deprecate, "DEPRECATION WARNING"),
                    _ => (Colour::Warn, "WARNING"),
                };
                let message = self.wrapped(format!("[{label}]: {}", warning.message));
                let text = Diagnostic { message, ..warning.clone() }.render();
                self.write(Channel::Error, &[(colour, &text)]);
            }
            Event::Error(error) => self.error(Channel::Error, error),
            Event::Queued { host, behind: Some(holder) } => {
                self.line(Colour::Debug, &format!("waiting: [{host}] is held by {holder}"))
            }
            _ => {}
        }
    }

    fn wrapped(&self, warning: String) -> String {
        // A path is left whole, so that it can be copied.
        let options = textwrap::Options::new(self.width).break_words(false);
        let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
        let options = options.word_separator(textwrap::WordSeparator::AsciiSpace);
        let options = options.wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
        if self.release.wraps_warnings { textwrap::fill(&warning, options) } else { warning }
    }

    pub fn error(&mut self, channel: Channel, error: &Diagnostic) {
        if self.is_new(error) {
            self.write(channel, &[(Colour::Error, &self.release.render_error(error))]);
        }
    }

    /// A diagnostic is shown once, however many hosts run into it.
    fn is_new(&mut self, diagnostic: &Diagnostic) -> bool {
        let place = diagnostic.span.as_ref().map(|span| (&span.source.path, span.range.start));
        self.said.insert(format!("{place:?} {}", diagnostic.message))
    }

    pub fn flush(&mut self) {
        let _ = self.output.flush();
        let _ = self.log.as_mut().map(BufWriter::flush);
    }
}

fn open_log(settings: &Settings) -> Option<File> {
    let path = settings.path(&ansible::DEFAULT_LOG_PATH)?;
    let warn = |error: &io::Error| {
        let message = format!("The log '{}' cannot be written: {error}", path.display());
        settings.warnings().push(Diagnostic::new(message));
    };
    File::options().create(true).append(true).open(&path).inspect_err(warn).ok()
}

pub(super) fn is_coloured(settings: &Settings) -> bool {
    // `NO_COLOR` is no flag: any text in it counts.
    let flag = Setting { env: &["ANSIBLE_NOCOLOR"], ..ansible::ANSIBLE_NOCOLOR };
    let is_refused = settings.is_on(&flag)
        || settings.environment().variable("NO_COLOR").is_some_and(|value| !value.is_empty());
    settings.is_on(&ansible::ANSIBLE_FORCE_COLOR) || io::stdout().is_terminal() && !is_refused
}
