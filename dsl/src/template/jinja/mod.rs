//! Jinja's own filters and tests.

mod checks;
mod entities;
mod html;
mod numbers;
mod ordering;
mod pretty;
mod sequences;
mod text;
mod wrap;

pub use checks::is_type_test;

use super::{Accepts, Call, Function, Result, python};
use crate::settings::Release;
use crate::value::Value;

pub const FILTERS: &[&[Function]] =
    &[html::FILTERS, numbers::FILTERS, ordering::FILTERS, sequences::FILTERS, text::FILTERS];

pub const TESTS: &[&[Function]] = &[checks::TYPE_TESTS, checks::TESTS];

const fn lazy(name: &'static str, run: fn(&Call) -> Result<Value>) -> Function {
    Function::new(name, run).accepting(Accepts::Lazy)
}

/// The `attribute` of many filters: the way from an item to one of its parts, such as `tags.0`.
struct Attribute<'a> {
    path: Vec<Value>,
    release: &'a Release,
}

impl<'a> Attribute<'a> {
    fn new(call: &Call<'a>, written: Option<&Value>) -> Result<Self> {
        let step = |name: &str| match name.parse::<u32>() {
            Ok(index) if !name.starts_with('+') => index.into(),
            _ => name.into(),
        };
        let path = match written.map(python::shape).transpose()?.as_deref() {
            None => Vec::new(),
            Some(Value::Str(text)) => text.split('.').map(step).collect(),
            Some(other) => vec![other.clone()],
        };
        Ok(Self { path, release: call.renderer.release() })
    }

    fn of(&self, item: &Value) -> Result<Value> {
        python::path(item, &self.path, self.release)
    }

    fn of_or(&self, item: &Value, default: Option<&Value>) -> Result<Value> {
        let part = self.of(item)?;
        Ok(default.filter(|_| part.is_undefined()).cloned().unwrap_or(part))
    }
}
