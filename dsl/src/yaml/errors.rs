//! Says what a person did wrong, where the parser only knows what it could not read.

use std::sync::Arc;

use granit_parser::{ErrorKind, ScanError};

use crate::diagnostic::{Diagnostic, Secrecy, Source, Span};

pub(super) const CURLY_QUOTES: [char; 5] = ['“', '”', '‘', '’', '„'];
pub(super) const QUOTE_THE_TEMPLATE: &str =
    "a value that starts with '{{' needs quotes around all of it: key: \"{{ name }}\"";

pub(super) fn invalid(cause: impl std::fmt::Display, span: &Span) -> Diagnostic {
    Diagnostic::new(format!("YAML parsing failed: {cause}")).at(span)
}

pub(super) fn explain(error: &ScanError, source: &Arc<Source>) -> Diagnostic {
    let text = &source.text;
    let offset = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0));
    let span = Span { source: source.clone(), range: offset..offset };
    let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();

    let diagnostic = match error.kind() {
        ErrorKind::UnexpectedCharacter { .. } if source.secrecy == Secrecy::Secret => {
            invalid("unexpected character", &span)
        }
        _ => invalid(error.info(), &span),
    };
    match likely_cause(error.kind(), line) {
        Some(help) => diagnostic.with_help(help),
        None => diagnostic,
    }
}

fn likely_cause(kind: &ErrorKind, line: &str) -> Option<&'static str> {
    let content = line.trim_start();
    let indentation = &line[..line.len() - content.len()];
    let entry = content.trim_start_matches(['-', ' ']);
    let value = entry.split_once(": ").map_or(entry, |(_, value)| value.trim());

    if indentation.contains('\t') {
        Some("this line is indented with a tab: YAML allows only spaces")
    } else if line.contains('\u{a0}') {
        Some("this line holds a non-breaking space, which YAML does not take for a space")
    } else if line.contains(CURLY_QUOTES) {
        Some("this line holds curly quotes: YAML knows only \" and '")
    } else if value.starts_with("{{") || value.starts_with("{%") {
        Some(QUOTE_THE_TEMPLATE)
    } else if matches!(
        kind,
        ErrorKind::UnknownQuotedScalarEscape | ErrorKind::InvalidQuotedScalarHexEscape
    ) {
        Some("between double quotes a backslash starts an escape: double it, or use single quotes")
    } else if value.starts_with(['"', '\'']) && !value.ends_with(['"', '\'']) {
        Some("a value that starts with a quote must end with the same quote")
    } else if value.contains(": ") && !value.starts_with(['"', '\'', '{', '[']) {
        Some("a value that holds ': ' needs quotes around all of it")
    } else if matches!(kind, ErrorKind::MappingValueNotAllowed | ErrorKind::ExpectedBlockMappingKey)
    {
        Some("check the indentation of this line, and that the line above has its colon")
    } else {
        None
    }
}

/// YAML forbids control characters, and an editor does not show them.
pub(super) fn check_printable(source: &Arc<Source>) -> Result<(), Diagnostic> {
    let is_hidden = |c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}');
    let Some((offset, hidden)) = source.text.char_indices().find(|(_, c)| is_hidden(*c)) else {
        return Ok(());
    };
    let span = Span { source: source.clone(), range: offset..offset };
    Err(invalid(format!("the control character U+{:04X} is not allowed", u32::from(hidden)), &span))
}
