//! Splitting into words, and quoting one for a shell.

use crate::template::{Call, Function, Result, limits, python};
use crate::value::Value;

pub const FILTERS: &[Function] =
    &[Function::new("quote", quote), Function::new("split", python::split)];

fn quote(call: &Call) -> Result<Value> {
    call.arguments([])?;
    let word = if call.input.is_null() { "".into() } else { python::text(call.input)? };
    limits::check_text(word.len() + word.matches('\'').count() * r#"'"'""#.len())?;
    Ok(pycompat::shlex::quote(&word).into())
}
