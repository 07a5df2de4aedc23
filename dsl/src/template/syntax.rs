//! Delimiters and whitespace rules, and the `#jinja2:` header that changes them.

use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use pycompat::literal::Spelling;

use super::{Error, Result};
use crate::value::{Map, Value};

pub const HEADER: &str = "#jinja2:";

/// How a template is spelled. A `#jinja2:` header overrides it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Syntax(Option<Arc<Rules>>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    pub variable: [String; 2],
    pub block: [String; 2],
    pub comment: [String; 2],
    pub line_statement: String,
    pub line_comment: String,
    pub newline: String,
    pub trim_blocks: bool,
    pub lstrip_blocks: bool,
    pub keep_trailing_newline: bool,
}

static DEFAULT: LazyLock<Rules> = LazyLock::new(|| Rules {
    variable: ["{{".into(), "}}".into()],
    block: ["{%".into(), "%}".into()],
    comment: ["{#".into(), "#}".into()],
    line_statement: String::new(),
    line_comment: String::new(),
    newline: "\n".into(),
    trim_blocks: true,
    lstrip_blocks: false,
    keep_trailing_newline: false,
});

enum Slot<'a> {
    Text(&'a mut String),
    Flag(&'a mut bool),
}

impl Rules {
    fn slot(&mut self, name: &str) -> Option<Slot<'_>> {
        Some(match name {
            "variable_start_string" => Slot::Text(&mut self.variable[0]),
            "variable_end_string" => Slot::Text(&mut self.variable[1]),
            "block_start_string" => Slot::Text(&mut self.block[0]),
            "block_end_string" => Slot::Text(&mut self.block[1]),
            "comment_start_string" => Slot::Text(&mut self.comment[0]),
            "comment_end_string" => Slot::Text(&mut self.comment[1]),
            "line_statement_prefix" => Slot::Text(&mut self.line_statement),
            "line_comment_prefix" => Slot::Text(&mut self.line_comment),
            "newline_sequence" => Slot::Text(&mut self.newline),
            "trim_blocks" => Slot::Flag(&mut self.trim_blocks),
            "lstrip_blocks" => Slot::Flag(&mut self.lstrip_blocks),
            "keep_trailing_newline" => Slot::Flag(&mut self.keep_trailing_newline),
            _ => return None,
        })
    }

    fn checked(self) -> Result<Syntax> {
        let pairs = [&self.variable, &self.block, &self.comment];
        if !["\n", "\r", "\r\n"].contains(&self.newline.as_str()) {
            return Err(r"newline_sequence needs to be one of: \n, \r or \r\n".into());
        }
        if pairs.into_iter().flatten().any(String::is_empty) {
            return Err("Block, variable and comment delimiters must not be empty.".into());
        }
        if !pairs.iter().map(|[start, _]| start).all_unique() {
            return Err("Block, variable and comment start strings must be different.".into());
        }
        Ok(Syntax((self != *DEFAULT).then(|| Arc::new(self))))
    }
}

impl Syntax {
    /// Ansible's defaults, changed by those of `options` that concern syntax: the six
    /// `*_start_string` and `*_end_string`, `trim_blocks`, `lstrip_blocks` and `newline_sequence`.
    pub fn from_options(options: &Map) -> Result<Self> {
        let mut rules = DEFAULT.clone();
        for (name, value) in options.iter().filter(|(_, value)| !value.is_null()) {
            match name.as_str().and_then(|name| rules.slot(name)) {
                Some(Slot::Text(slot)) => *slot = value.to_string(),
                Some(Slot::Flag(slot)) => {
                    let mistake = || format!("{name} must be a boolean, not {}", value.repr());
                    *slot = value.to_flag().ok_or_else(mistake)?;
                }
                None => {}
            }
        }
        // YAML in single quotes, and `k=v`, leave the escapes as they are.
        rules.newline = rules.newline.replace(r"\n", "\n").replace(r"\r", "\r");
        rules.checked()
    }

    pub(super) fn rules(&self) -> &Rules {
        self.0.as_deref().unwrap_or(&DEFAULT)
    }

    /// Whether anything in `text` opens a tag, by the rules of its header if it has one.
    pub(super) fn has_tags(&self, text: &str) -> bool {
        let (syntax, body) = self.with_header(text).ok().flatten().unwrap_or((self.clone(), text));
        let Rules { variable, block, comment, line_statement, line_comment, .. } = syntax.rules();
        [&variable[0], &block[0], &comment[0], line_statement, line_comment]
            .iter()
            .any(|start| !start.is_empty() && body.contains(*start))
    }

    /// This syntax as a header changes it, and the text after the header.
    pub(super) fn with_header<'a>(&self, text: &'a str) -> Result<Option<(Self, &'a str)>> {
        let Some(rest) = text.strip_prefix(HEADER) else { return Ok(None) };
        let refuse = |cause: String| {
            Error::syntax(format!(
                "Syntax error in template: failed to parse jinja2 override: {cause}"
            ))
        };
        let (line, body) =
            rest.split_once('\n').ok_or_else(|| refuse("missing newline after it".into()))?;
        let mut rules = self.rules().clone();
        for pair in line.split(',') {
            let (name, literal) = (pair.split_once(':'))
                .map(|(name, literal)| (name.trim(), literal.trim()))
                .ok_or_else(|| refuse(format!("Missing key-value separator `:` in '{pair}'")))?;
            let value = Value::read_literal(literal, Spelling::Python)
                .ok_or_else(|| refuse(format!("the value of {name} is not a Python literal")))?;
            match (rules.slot(name), value) {
                (None, _) => return Err(refuse(format!("invalid key '{name}'"))),
                // As in 2.18, where "false" in quotes is true.
                (Some(Slot::Flag(slot)), value) => *slot = value.is_truthy(),
                (Some(Slot::Text(slot)), Value::Str(text)) => *slot = text.to_string(),
                (Some(Slot::Text(slot)), Value::Null) => slot.clear(),
                _ => return Err(refuse(format!("the value of {name} must be a string"))),
            }
        }
        Ok(Some((rules.checked()?, body)))
    }
}
