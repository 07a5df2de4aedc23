//! Splitting into words, and quoting one for a shell.

use pycompat::text::is_space;

use super::text_of;
use crate::template::{Call, Function, Result, limits};
use crate::value::Value;

pub const FILTERS: &[Function] = &[Function::new("quote", quote), Function::new("split", split)];

fn quote(call: &Call) -> Result<Value> {
    call.arguments([])?;
    let word = if call.input.is_null() { "".into() } else { text_of(call.input) };
    Ok(pycompat::shlex::quote(&word).into())
}

fn split(call: &Call) -> Result<Value> {
    let [separator, most] = call.arguments(["sep", "maxsplit"])?;
    let most = usize::try_from(most.int_or(-1)?).unwrap_or(usize::MAX);
    let mut text = call.subject().str()?;
    match separator.given().map(|_| separator.str()).transpose()? {
        Some("") => Err("empty separator".into()),
        Some(separator) => {
            limits::check_items(text.matches(separator).take(most).count())?;
            Ok(text.splitn(most.saturating_add(1), separator).collect())
        }
        None => {
            let mut words = Vec::new();
            loop {
                text = text.trim_start_matches(is_space);
                let Some((word, rest)) = text.split_once(is_space).filter(|_| words.len() < most)
                else {
                    words.extend((!text.is_empty()).then_some(text));
                    return Ok(words.into_iter().collect());
                };
                words.push(word);
                limits::check_items(words.len())?;
                text = rest;
            }
        }
    }
}
