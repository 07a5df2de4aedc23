//! The text of the user's files, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// The most bytes of a line that a message shows.
pub(crate) const MAX_QUOTE: usize = 400;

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

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range && self.source.path == other.source.path
    }
}
