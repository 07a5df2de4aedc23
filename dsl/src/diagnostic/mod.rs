//! Mistakes in the user's files, and where they are.

mod warnings;

use std::fmt;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, NamedSource};

use crate::secrets;
use crate::source::MAX_QUOTE;
pub use crate::source::{Secrecy, Source, Span};
use crate::value::{Link, Trace};
pub use warnings::Warnings;

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// A line within this many of a `no_log` is never shown.
const NO_LOG_REACH: usize = 20;
/// Of a longer chain of variables, the rest is only counted.
const LINKS_SHOWN: usize = 12;

/// An error or a warning for the user to read.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Span>,
    pub help: Option<String>,
    /// Absent if the step that met the error decides its exit code.
    pub category: Option<Category>,
    /// The variables that lead from `span` to the cause.
    pub trace: Trace,
}

/// What is wrong. Ansible has an exit code for each kind of error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// It is missing, or no password opens it.
    Unreadable,
    Malformed,
    /// It names a module of a collection that is not installed.
    MissingCollection,
    /// It works, but is to be removed.
    Deprecated,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            span: None,
            help: None,
            category: None,
            trace: Trace::default(),
        }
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

    pub fn with_trace(self, trace: Trace) -> Self {
        Self { trace, ..self }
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
        if let Some(cause) = self.trace.links().first() {
            text += &self.chain_from(cause);
        } else if let Some(span) = &self.span {
            text += &format!("\nOrigin: {span}");
            text.extend(excerpt(span).map(|lines| format!("\n{lines}")));
        }
        if let Some(help) = &self.help {
            text += &format!("\n  help: {help}");
        }
        text
    }

    /// The template that failed, and then each that waited for it.
    fn chain_from(&self, cause: &Link) -> String {
        let links = self.trace.links();
        let is_secret =
            links.iter().filter_map(|it| it.variable.as_deref()).any(secrets::is_telling);
        let lines = excerpt(&cause.span).filter(|it| !is_secret && secrets::mask(it) == *it);
        let mut told = vec![format!("\nOrigin: {}", cause.span)];
        told.extend(lines);
        told.extend(cause.variable.iter().map(|name| format!("  in the variable '{name}'")));
        told.extend(links[1..].iter().take(LINKS_SHOWN).map(|link| match &link.variable {
            Some(name) => format!("  read by '{name}' at {}", link.span),
            None => format!("  read at {}", link.span),
        }));
        let more = links.len().saturating_sub(1 + LINKS_SHOWN);
        told.extend((more > 0).then(|| format!("  and {more} more")));
        told.extend(self.span.iter().map(|span| format!("  read at {span}")));
        told.join("\n")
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
            name.is_some_and(secrets::is_telling)
        };
        line.len() > MAX_QUOTE
            || line.contains(['\0', '\x1b'])
            || line.contains("register_secret")
            || line.rsplit([':', '=']).skip(1).any(assigns_secret)
    };
    !around(1).lines().any(is_unfit) && !around(NO_LOG_REACH).contains("no_log")
}
