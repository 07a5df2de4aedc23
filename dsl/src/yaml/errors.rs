//! Says what a person did wrong, where the parser only knows what it could not read.

use std::sync::Arc;

use granit_parser::{ErrorKind, ScanError};

use crate::diagnostic::{Diagnostic, Secrecy, Source, Span};

const NON_BREAKING_SPACE: char = '\u{a0}';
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
    let above = text[..line_start].lines().next_back().unwrap_or_default();
    let below = text[line_start..].lines().nth(1).unwrap_or_default();
    match likely_cause(error.kind(), line, [above, below]) {
        Some(help) => diagnostic.with_help(help),
        None => diagnostic,
    }
}

/// A value without quotes may go on in the next line, so the parser can stop a line from the cause.
fn likely_cause(kind: &ErrorKind, line: &str, [above, below]: [&str; 2]) -> Option<&'static str> {
    let has_tab = |line: &str| line.trim_start_matches(' ').starts_with('\t');
    let entry = line.trim_start().trim_start_matches(['-', ' ']);
    let value = entry.split_once(": ").map_or(entry, |(_, value)| value.trim());
    let is_escape = matches!(
        kind,
        ErrorKind::UnknownQuotedScalarEscape | ErrorKind::InvalidQuotedScalarHexEscape
    );
    let is_misplaced =
        matches!(kind, ErrorKind::MappingValueNotAllowed | ErrorKind::ExpectedBlockMappingKey);
    Some(if has_tab(line) {
        "this line is indented with a tab: YAML allows only spaces"
    } else if line.contains(NON_BREAKING_SPACE) {
        "this line holds a non-breaking space, which YAML does not take for a space"
    } else if line.starts_with("```") {
        "this line is a fence of Markdown: remove it"
    } else if line.contains(CURLY_QUOTES) {
        "this line holds curly quotes: YAML knows only \" and '"
    } else if value.starts_with("{{") || value.starts_with("{%") {
        QUOTE_THE_TEMPLATE
    } else if is_escape {
        "between double quotes a backslash starts an escape: double it, or use single quotes"
    } else if value.starts_with(['"', '\'']) && !value.ends_with(['"', '\'']) {
        "a value that starts with a quote must end with the same quote"
    } else if value.contains(": ") && !value.starts_with(['"', '\'', '{', '[']) {
        "a value that holds ': ' needs quotes around all of it"
    } else if has_tab(below) {
        "the next line is indented with a tab: YAML allows only spaces"
    } else if above.contains(NON_BREAKING_SPACE) {
        "the line above holds a non-breaking space, which YAML does not take for a space"
    } else if is_misplaced {
        "check the indentation of this line, and that the line above has its colon"
    } else {
        return None;
    })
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
