//! `ansible.cfg`: an INI file in which a comment may follow a value.

use std::sync::Arc;

use itertools::Itertools;
use pycompat::configparser::{Dialect, Document};

use crate::diagnostic::{Diagnostic, Result, Source, Span};

#[derive(Debug)]
pub(super) struct ConfigFile {
    pub source: Arc<Source>,
    document: Document,
}

impl ConfigFile {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let text = source.text.split('\n').map(without_comment).join("\n");
        let document = Document::parse(&text, Dialect::default()).map_err(|error| {
            let cause = error.describe(&source.path.to_string_lossy());
            let mistake = Diagnostic::new(format!("Error reading config file: {cause}"));
            Diagnostic { span: line(source, error.line()), ..mistake }
        })?;
        Ok(Self { source: source.clone(), document })
    }

    /// The value, and the number of its line.
    pub fn get(&self, section: &str, key: &str) -> Option<(&str, usize)> {
        let section = self.document.section(section)?;
        section.get(key).zip(section.line(key))
    }

    pub fn line(&self, number: usize) -> Option<Span> {
        line(&self.source, number)
    }
}

fn line(source: &Arc<Source>, number: usize) -> Option<Span> {
    source.lines().nth(number - 1).map(|(_, span)| span)
}

/// After a value only `;` starts a comment, and only if white space comes before it.
fn without_comment(line: &str) -> &str {
    let mut heads = line.match_indices(';').map(|(at, _)| &line[..at]);
    heads
        .find(|head| head.ends_with(char::is_whitespace) && !head.trim().is_empty())
        .unwrap_or(line)
}
