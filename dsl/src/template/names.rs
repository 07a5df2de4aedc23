//! What a template refers to, found without running it.

use std::path::PathBuf;
use std::sync::Arc;

use super::compile::{Form, compile};
use super::dialect::Dialect;
use super::eval::is_global;
use super::{Names, Result, Syntax};
use crate::value::Text;

impl Names {
    pub fn in_template(text: &str) -> Result<Self> {
        Self::of(text, &Form::Inline)
    }

    /// For `when` and its kin.
    pub fn in_conditional(text: &str) -> Result<Self> {
        match Self::of(text, &Form::Conditional) {
            Err(_) if Text::trusted(text).is_template() => Self::in_template(text),
            names => names,
        }
    }

    pub fn in_file(path: impl Into<PathBuf>, text: &str, syntax: &Syntax) -> Result<Self> {
        Self::of(text, &Form::File(Arc::new(path.into()), syntax.clone()))
    }

    fn of(text: &str, form: &Form) -> Result<Self> {
        let mut names = compile(text, form, &Dialect::WIDEST)?.names;
        names.variables.retain(|name| !is_global(name));
        Ok(names)
    }
}
