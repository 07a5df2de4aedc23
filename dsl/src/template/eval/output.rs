//! Collects what a template puts out. One piece keeps its type, and several become text.

use std::fmt::Write;

use crate::template::compile::tree::{Expression, Template};
use crate::template::dialect::{Dialect, Results};
use crate::template::finish::{Marks, Stage, finish, finish_marking};
use crate::template::live::Live;
use crate::template::{Error, Result, limits, python, session};
use crate::value::{Flavor, Text, Trust, Value};

#[derive(Default)]
pub struct Output {
    pieces: Pieces,
    /// Whether the last expression that was printed was a bare name.
    is_bare_name: bool,
    /// After `extends`, only the parent's text counts.
    pub is_muted: bool,
}

#[derive(Default)]
enum Pieces {
    #[default]
    None,
    One(Value),
    Joined(Joined),
}

struct Joined {
    text: String,
    is_users_own: bool,
    flavor: Flavor,
}

impl Joined {
    fn new() -> Self {
        Self { text: String::new(), is_users_own: true, flavor: Flavor::Plain }
    }

    fn push(&mut self, piece: &Value, dialect: &Dialect) -> Result<()> {
        let stage = if dialect.is_legacy() { Stage::Data } else { Stage::Result };
        let piece = finish(piece, stage)?;
        let length = self.text.len();
        match &piece {
            Value::Null | Value::Missing(_) => {}
            Value::Str(text) => {
                limits::check_text(length + text.len())?;
                self.text.push_str(text);
                if text.flavor() == Flavor::Verbatim {
                    self.flavor = Flavor::Verbatim;
                }
            }
            other => self.text.write_str(&python::text(other)?).unwrap_or_default(),
        }
        self.is_users_own = self.is_users_own && python::is_users_own(&piece);
        limits::check_text(self.text.len())?;
        session::spend((self.text.len() - length) / 64)
    }

    fn into_text(self) -> Text {
        let text = Text::from(self.text).with_flavor(self.flavor);
        if self.is_users_own { text.trusted_if_inert() } else { text }
    }
}

impl Output {
    pub fn note_expression(&mut self, expression: &Expression) {
        self.is_bare_name = matches!(expression, Expression::Name(_));
    }

    pub fn push(&mut self, piece: Value, dialect: &Dialect) -> Result<()> {
        if self.is_muted || piece.present()?.is_null() {
            return Ok(());
        }
        match &mut self.pieces {
            Pieces::None => self.pieces = Pieces::One(snapshot(piece)?),
            Pieces::One(first) => {
                let mut joined = Joined::new();
                joined.push(first, dialect)?;
                joined.push(&piece, dialect)?;
                self.pieces = Pieces::Joined(joined);
            }
            Pieces::Joined(joined) => joined.push(&piece, dialect)?,
        }
        Ok(())
    }

    /// The value of a macro or a block.
    pub fn into_value(self, dialect: &Dialect) -> Result<Value> {
        let as_text = dialect.results == Results::Text;
        Ok(match self.pieces {
            Pieces::None if as_text => Text::trusted("").into(),
            Pieces::None => Value::Null,
            Pieces::One(value) if as_text && !value.is_omitted() => {
                let mut joined = Joined::new();
                joined.push(&value, dialect)?;
                joined.into_text().into()
            }
            Pieces::One(value) => value,
            Pieces::Joined(joined) => joined.into_text().into(),
        })
    }

    /// The value of a whole template.
    pub fn into_result(self, template: &Template, dialect: &Dialect) -> Result<Value> {
        if dialect.results == Results::Text
            && let Some(value) = self.kept_by_2_18(template)
        {
            return Ok(value);
        }
        let value = match self.into_value(dialect)? {
            secret @ Value::Encrypted(_) if template.trailing_newlines > 0 => {
                finish(&secret, Stage::Data)?
            }
            value => value,
        };
        let Value::Str(text) = &value else { return Ok(value) };
        let newline = template.newline.chars().last().unwrap_or('\n');
        let present = text.chars().rev().take_while(|character| *character == newline).count();
        let ending = template.newline.repeat(template.trailing_newlines.saturating_sub(present));
        if ending.is_empty() {
            return Ok(value);
        }
        let whole = Text::from([text, ending.as_str()].concat()).with_flavor(text.flavor());
        Ok(if text.trust() == Trust::User { whole.trusted_if_inert() } else { whole }.into())
    }

    /// The one output of a playbook's string, if 2.18 would give it back with its type.
    fn kept_by_2_18(&self, template: &Template) -> Option<Value> {
        let is_inline = template.body.iter().all(|statement| statement.place.is_none());
        let is_variable = self.is_bare_name && template.only_expression().is_some();
        let value = match &self.pieces {
            Pieces::None => &Value::Null,
            Pieces::One(value) => value,
            Pieces::Joined(_) => return None,
        };
        let is_kept = match value.type_name() {
            "NoneType" | "int" | "float" => is_variable,
            "bool" => is_variable || template.trailing_newlines == 0,
            "list" | "dict" => true,
            _ => false,
        };
        (is_inline && is_kept).then(|| value.clone())
    }
}

/// The value as it is now, whatever the template does to its containers later.
fn snapshot(value: Value) -> Result<Value> {
    if value.as_object::<Live>().is_some_and(Live::is_untouched) {
        return Ok(Live::fork(value));
    }
    finish(&value, Stage::Rendered)
}

/// The value with a mark in place of each undefined or broken part.
pub fn marked(value: Result<Value>, marks: &mut Marks) -> Result<Value> {
    finish_marking(&value.or_else(Error::deferred)?, Stage::Data, Some(marks))
}
