//! Collects what a template puts out. One piece keeps its type, and several become text.

use crate::template::compile::Compiled;
use crate::template::compile::tree::Expression;
use crate::template::dialect::{Dialect, Results};
use crate::template::finish::{Stage, finish};
use crate::template::live::Live;
use crate::template::objects::Blank;
use crate::template::{Result, legacy, limits, memory, python, session};
use crate::value::{Flavor, Text, Trust, Value};

pub struct Output<'a> {
    dialect: &'a Dialect,
    pieces: Pieces,
    /// After `extends`, only the parent's text counts.
    pub is_muted: bool,
}

enum Pieces {
    None,
    One(Value),
    Joined(Joined),
}

struct Joined {
    stage: Stage,
    text: String,
    is_users_own: bool,
    flavor: Flavor,
}

impl Joined {
    fn of(pieces: &[&Value], dialect: &Dialect) -> Result<Self> {
        let stage = if dialect.release.prints_as_data { Stage::Printed } else { Stage::Data };
        let mut joined =
            Self { stage, text: String::new(), is_users_own: true, flavor: Flavor::Plain };
        pieces.iter().try_for_each(|piece| joined.push(piece))?;
        Ok(joined)
    }

    fn push(&mut self, piece: &Value) -> Result<()> {
        let piece = finish(piece, self.stage)?;
        if piece.is_omitted() {
            return Ok(());
        }
        let text = python::text(&piece)?;
        limits::check_text(self.text.len() + text.len())?;
        self.text.push_str(&text);
        self.is_users_own = self.is_users_own && python::is_users_own(&piece);
        if text.flavor() == Flavor::Verbatim {
            self.flavor = Flavor::Verbatim;
        }
        session::spend(text.len() / 16)
    }

    fn into_value(self) -> Result<Value> {
        let text = Text::from(self.text).with_flavor(self.flavor);
        memory::account(if self.is_users_own { text.trusted_if_inert() } else { text }.into())
    }
}

impl<'a> Output<'a> {
    pub fn new(dialect: &'a Dialect) -> Self {
        Self { dialect, pieces: Pieces::None, is_muted: false }
    }

    pub fn push(&mut self, piece: Value) -> Result<()> {
        if self.is_muted || piece.present()?.is_null() {
            return Ok(());
        }
        match &mut self.pieces {
            Pieces::None => self.pieces = Pieces::One(snapshot(piece)?),
            Pieces::One(first) => {
                self.pieces = Pieces::Joined(Joined::of(&[first, &piece], self.dialect)?)
            }
            Pieces::Joined(joined) => joined.push(&piece)?,
        }
        Ok(())
    }

    /// The value of a macro or a block of `source`.
    pub fn into_value(self, source: &Compiled) -> Result<Value> {
        let results = self.dialect.results;
        let value = match self.pieces {
            Pieces::None if results == Results::Text => {
                Joined::of(&[], self.dialect)?.into_value()?
            }
            Pieces::None => Value::Null,
            Pieces::One(value) if results == Results::Text => {
                // Reading the text back would give the same again.
                if value.is_omitted()
                    || !source.is_file && matches!(value.type_name(), "list" | "dict")
                {
                    return Ok(value);
                }
                Joined::of(&[&value], self.dialect)?.into_value()?
            }
            Pieces::One(value) => match value.as_object::<Blank>() {
                Some(blank) => blank.fallback.as_ref().unwrap_or(&value).clone(),
                None => value,
            },
            Pieces::Joined(joined) => joined.into_value()?,
        };
        Ok(if source.is_file { value } else { legacy::read_back(value, results) })
    }

    /// The value of all of `source`.
    pub fn into_result(self, source: &Compiled) -> Result<Value> {
        // Even then a string that is only a variable keeps its type.
        if self.dialect.results == Results::Text
            && !source.is_file
            && matches!(source.template.only_expression(), Some(Expression::Name(_)))
        {
            match &self.pieces {
                Pieces::None => return Ok(Value::Null),
                Pieces::One(number) if number.as_float().is_some() => {
                    return Ok(number.clone());
                }
                _ => {}
            }
        }
        with_ending(self.into_value(source)?, source)
    }
}

/// Text with as many newlines at its end as its source has.
fn with_ending(value: Value, source: &Compiled) -> Result<Value> {
    if source.trailing_newlines == 0 {
        return Ok(value);
    }
    let Value::Str(text) = python::shape(&value)?.into_owned() else { return Ok(value) };
    let newline = source.newline.chars().last().unwrap_or('\n');
    let present = text.len() - text.trim_end_matches(newline).len();
    let ending = source.newline.repeat(source.trailing_newlines.saturating_sub(present));
    if ending.is_empty() {
        return Ok(value);
    }
    let whole = Text::from([text.as_str(), &ending].concat()).with_flavor(text.flavor());
    Ok(if text.trust() == Trust::User { whole.trusted_if_inert() } else { whole }.into())
}

/// The value as it is now, whatever the template does to its containers later.
fn snapshot(value: Value) -> Result<Value> {
    match value.as_object::<Live>() {
        Some(live) if live.is_untouched() => Ok(Live::fork(value)),
        None if matches!(value, Value::Object(_)) => Ok(value),
        _ => finish(&value, Stage::Rendered),
    }
}
