//! The one-line format of `sources.list`.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    /// `source` is what is `written`, with single spaces.
    Source {
        source: String,
        written: String,
        enabled: bool,
        comment: String,
    },
    Other(String),
}

impl Line {
    pub fn parse(line: &str) -> Self {
        let line = line.trim();
        let rest = line.strip_prefix('#').unwrap_or(line);
        let (source, comment) = rest.split_once('#').unwrap_or((rest, ""));
        let words: Vec<_> = source.split_whitespace().collect();
        if !matches!(words[..], ["deb" | "deb-src", _, _, ..]) {
            return Self::Other(line.into());
        }
        Self::Source {
            source: words.join(" "),
            written: source.trim().into(),
            enabled: rest == line,
            comment: comment.trim().into(),
        }
    }

    pub fn without_comment(&self) -> Self {
        match self {
            Self::Source { written, .. } => Self::parse(written),
            other => other.clone(),
        }
    }

    pub fn enabled_source(&self) -> Option<&str> {
        match self {
            Self::Source { source, enabled: true, .. } => Some(source),
            _ => None,
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source { written, enabled, comment, .. } => {
                let before = if *enabled { "" } else { "# " };
                let between = if comment.is_empty() { "" } else { " # " };
                write!(formatter, "{before}{written}{between}{comment}")
            }
            Self::Other(line) => match line.strip_prefix('#') {
                Some(comment) => write!(formatter, "# {}", comment.trim_start()),
                None => formatter.write_str(line),
            },
        }
    }
}

/// A file name from a source's address, without its scheme and its credentials.
pub fn name_for(source: &str) -> String {
    let after_options = source.split_once(']').filter(|(before, _)| !before.contains(':'));
    let rest = after_options.map_or(source, |(_, rest)| rest);
    let address = rest.split_whitespace().find(|word| !matches!(*word, "deb" | "deb-src"));
    let address = address.unwrap_or_default();
    let address = address.split_once("://").map_or(address, |(_, rest)| rest);
    let address = address.split_once('@').map_or(address, |(_, rest)| rest);
    let words = address.split(|character: char| !character.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
