//! What libyaml reads and the specification forbids, spelled as the specification wants it.

use granit_parser::{ErrorKind, ScanError};
use pycompat::json::{self, Escape};

/// Where the parser stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Block,
    /// Between brackets or braces.
    Flow,
}

/// The text with the one place changed, and every line where it was.
pub(super) fn respell(text: &str, error: &ScanError, context: Context) -> Option<String> {
    let (before, after) = text.split_at_checked(error.marker().byte_offset()?)?;
    match error.kind() {
        // "value"# comment
        ErrorKind::CommentNotSeparated if after.starts_with('#') => {
            Some(format!("{before} {after}"))
        }
        // [-, b]
        ErrorKind::PlainScalarStartsWithDashFlowIndicator => {
            Some(format!("{before}'-'{}", after.strip_prefix('-')?))
        }
        ErrorKind::TabInBlockIndentation if context == Context::Flow => {
            let above = before.trim_end_matches([' ', '\t']);
            let indentation = Some(&before[above.len()..]).filter(|it| it.contains('\t'))?;
            Some(format!("{above}{}{after}", indentation.replace('\t', " ")))
        }
        _ => None,
    }
}

/// JSON with its strings written out, if any may hold a lone surrogate, which YAML cannot escape.
pub(super) fn lone_surrogates(mut rest: &str) -> Option<String> {
    if !rest.contains(r"\ud") && !rest.contains(r"\uD") {
        return None;
    }
    let mut text = String::new();
    while let Some(quote) = rest.find('"') {
        text += &rest[..quote];
        let string;
        (string, rest) = json::parse_start(&rest[quote..]).ok()?;
        json::push_string(&mut text, string.as_str()?, Escape::None);
    }
    Some(text + rest)
}
