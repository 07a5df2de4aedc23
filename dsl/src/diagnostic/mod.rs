//! Mistakes in the user's files, and where they are.

mod warnings;

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, NamedSource};

use crate::secrets;
pub use warnings::Warnings;

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// The most bytes of a line that a diagnostic shows.
const MAX_QUOTE: usize = 400;
/// A line that gives a value to a name with one of these in it is never shown.
const SECRET_NAMES: [&str; 4] = ["pass", "secret", "token", "private_key"];
/// Nor is one within this many lines of a `no_log`.
const NO_LOG_REACH: usize = 20;

/// The decoded text of one file.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: Arc<str>,
    pub secrecy: Secrecy,
    /// Reports name the line of every task, so the text is searched for its lines only once.
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<Arc<str>>, secrecy: Secrecy) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text: text.into(),
            secrecy,
            line_starts: OnceLock::new(),
        })
    }

    /// Each line, and where it is.
    pub(crate) fn lines(self: &Arc<Self>) -> impl Iterator<Item = (&str, Span)> {
        self.text.split('\n').scan(0, |start, line| {
            let range = *start..*start + line.len();
            *start = range.end + 1;
            Some((line, Span { source: self.clone(), range }))
        })
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let later = self.text.match_indices('\n').map(|(end, _)| end + 1);
            std::iter::once(0).chain(later).collect()
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    Plain,
    /// Decrypted from a vault file, so a diagnostic never quotes it.
    Secret,
}

/// A range of bytes in a [`Source`].
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    /// Both count from 1.
    pub fn line_and_column(&self) -> (usize, usize) {
        let (text, starts) = (&self.source.text, self.source.line_starts());
        let offset = text.floor_char_boundary(self.range.start);
        let line = starts.partition_point(|start| *start <= offset);
        (line, text[starts[line - 1]..offset].chars().count() + 1)
    }

    /// Text from here, as a message may show it: not at all if it is in a vault.
    pub fn quote<'a>(&self, text: &'a str) -> &'a str {
        match self.source.secrecy {
            Secrecy::Plain => &text[..text.floor_char_boundary(MAX_QUOTE)],
            Secrecy::Secret => "...",
        }
    }
}

/// `path:line:column`.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(f, "{}:{line}:{column}", self.source.path.display())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An error or a warning for the user to read.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Span>,
    pub help: Option<String>,
    /// Absent if the step that met the error decides its exit code.
    pub category: Option<Category>,
}

/// What is wrong. Ansible has an exit code for each kind of error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// It is missing, or no password opens it.
    Unreadable,
    Malformed,
    /// It works, but is to be removed.
    Deprecated,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None, help: None, category: None }
    }

    pub fn deprecation(message: impl Into<String>) -> Self {
        Self::new(message).of(Category::Deprecated)
    }

    pub(crate) fn of(self, category: Category) -> Self {
        Self { category: Some(category), ..self }
    }

    /// Points at `span`, unless the diagnostic already points somewhere more exact.
    pub fn at(mut self, span: &Span) -> Self {
        self.span.get_or_insert_with(|| span.clone());
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Adds a "did you mean" if one of `known` is close to `typed`.
    pub fn suggesting<S: AsRef<str>>(
        self,
        typed: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        match closest(typed, known) {
            Some(name) => self.with_help(format!("did you mean '{}'?", name.as_ref())),
            None => self,
        }
    }

    /// Without the registered secrets. Lines that hold one are no longer shown.
    pub fn masked(&self) -> Self {
        let mut masked = self.clone();
        masked.message = secrets::mask(&self.message).into();
        masked.help = self.help.as_ref().map(|help| secrets::mask(help).into());
        if let Some(span) = &mut masked.span
            && excerpt(span).is_some_and(|lines| secrets::mask(&lines) != lines)
        {
            span.source = Source::new(&span.source.path, span.source.text.clone(), Secrecy::Secret);
        }
        masked
    }

    /// The message, its place as tools read it, the lines there, and the help.
    pub fn render(&self) -> String {
        let mut text = self.message.clone();
        if let Some(span) = &self.span {
            text += &format!("\nOrigin: {span}");
            text.extend(excerpt(span).map(|lines| format!("\n{lines}")));
        }
        if let Some(help) = &self.help {
            text += &format!("\n  help: {help}");
        }
        text
    }
}

/// One line, for a task's `msg`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if let Some(span) = &self.span {
            write!(f, " ({span})")?;
        }
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Diagnostic {}

/// The name within two edits of what was typed, if there is one.
pub fn closest<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let limit = if typed.len() > 3 { 2 } else { 1 };
    let length = typed.chars().count();
    known
        .into_iter()
        .filter(|name| name.as_ref().chars().count().abs_diff(length) <= limit)
        .map(|name| (strsim::osa_distance(typed, name.as_ref()), name))
        .filter(|(edits, _)| (1..=limit).contains(edits))
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, name)| name)
}

/// The first line of the span, underlined, with a line of context on each side.
fn excerpt(span: &Span) -> Option<String> {
    let text = &span.source.text;
    let start = text.floor_char_boundary(span.range.start);
    let end = text.floor_char_boundary(span.range.end).max(start);
    let length = text[start..end].find('\n').unwrap_or(end - start);
    if span.source.secrecy == Secrecy::Secret || !is_fit_to_show(text, start) {
        return None;
    }
    let label = LabeledSpan::new_primary_with_span(None, (start, length));
    let source = NamedSource::new(span.source.path.to_string_lossy(), text.clone());
    let report = miette::miette!(labels = vec![label], "").with_source_code(source);

    let mut drawn = String::new();
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor());
    handler.with_links(false).render_report(&mut drawn, report.as_ref()).ok()?;
    // The first lines hold miette's own heading and place, which the caller words differently.
    let lines = drawn.lines().skip_while(|line| !line.contains("╭─")).skip(1);
    Some(itertools::join(lines, "\n"))
}

/// Whether the lines around `offset` neither bury the message nor may hold a secret.
fn is_fit_to_show(text: &str, offset: usize) -> bool {
    let around = |lines: usize| {
        let above = text[..offset].rmatch_indices('\n').nth(lines).map_or(0, |(at, _)| at + 1);
        let below = text[offset..].match_indices('\n').nth(lines).map(|(at, _)| offset + at);
        &text[above..below.unwrap_or(text.len())]
    };
    let is_unfit = |line: &str| {
        let assigns_secret = |piece: &str| {
            let name = piece.rsplit([' ', '{', ',']).find(|word| !word.is_empty());
            let name = name.unwrap_or_default().to_lowercase();
            SECRET_NAMES.iter().any(|word| name.contains(word))
        };
        line.len() > MAX_QUOTE
            || line.contains(['\0', '\x1b'])
            || line.contains("register_secret")
            || line.rsplit([':', '=']).skip(1).any(assigns_secret)
    };
    !around(1).lines().any(is_unfit) && !around(NO_LOG_REACH).contains("no_log")
}
