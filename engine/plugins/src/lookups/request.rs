//! One use of a lookup, and how it reads its terms and options.

use std::path::PathBuf;

use dsl::template::{Argument, Error, Plugins, Renderer, Result};
use dsl::value::{Map, Text, Value};
use itertools::Itertools;

use super::find_file;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub name: &'a str,
    pub terms: &'a [Value],
    pub options: &'a Map,
    pub renderer: &'a Renderer,
    pub others: &'a dyn Plugins,
}

impl<'a> Request<'a> {
    /// The same, with the options that a term spelled out.
    pub fn with_options(&self, options: &'a Map) -> Self {
        Self { options, ..*self }
    }

    /// Every term, each of which must be a string.
    pub fn texts(&self) -> Result<Vec<&'a Text>> {
        let text = |term| Argument { name: "a term", value: Some(term) }.text();
        self.terms.iter().map(text).collect()
    }

    /// One result for each term.
    pub fn each(&self, answer: impl FnMut(&'a Text) -> Result<Value>) -> Result<Vec<Value>> {
        self.texts()?.into_iter().map(answer).collect()
    }

    pub fn option(&self, name: &'static str) -> Argument<'a> {
        Argument { name, value: self.options.get(name) }
    }

    pub fn text_or(&self, name: &'static str, default: &str) -> Result<String> {
        let given = self.option(name).given();
        given.map_or(Ok(default.into()), |value| Ok(value.present()?.to_string()))
    }

    /// What is no boolean counts as false, as in Ansible.
    pub fn flag_or(&self, name: &'static str, default: bool) -> bool {
        self.option(name).given().map_or(default, |value| value.to_flag() == Some(true))
    }

    pub fn int(&self, name: &'static str) -> Result<Option<i128>> {
        let read = |value: &Value| {
            whole_number(value.present()?).ok_or_else(|| {
                let fault = self.worded(
                    format!("Config '{name}' for '{}' has an invalid value", self.name),
                    format!("Invalid type for the option '{name}'"),
                );
                format!("{fault}: {} is no integer", value.repr()).into()
            })
        };
        self.option(name).given().map(read).transpose()
    }

    /// Playbooks match on messages, and releases word some differently.
    pub fn worded<T>(&self, reworded: T, original: T) -> T {
        if self.renderer.release().reworded_lookup_errors { reworded } else { original }
    }

    /// A file that must exist.
    pub fn find(&self, subfolder: &str, name: &str) -> Result<PathBuf> {
        find_file(self.renderer, subfolder, name).map_err(|tried| {
            let tried = tried.iter().map(|path| path.display()).join(", ");
            let cause = format!("No such file or directory. Searched in: {tried}");
            format!("Unable to access the file '{name}': {cause}").into()
        })
    }

    /// Leaves the whole request to Ansible's own plugin, which can do what ours cannot.
    pub fn decline(&self, reason: &str) -> Result<Vec<Value>> {
        let answer = self.others.lookup(self.name, self.terms, self.options, self.renderer);
        let explained = |error: &Error| format!("{reason}, so it needs Ansible's plugin: {error}");
        answer.map_err(|error| Error { message: explained(&error), ..error })
    }
}

/// An integer, or a float or a string that equals one.
pub fn whole_number(value: &Value) -> Option<i128> {
    let text = value.as_str().map(str::trim);
    let from_float = || {
        let float = value.as_float().or_else(|| text?.parse().ok())?;
        (float.fract() == 0.0 && float.abs() < i128::MAX as f64).then_some(float as i128)
    };
    value.as_int().or_else(|| text?.parse().ok()).or_else(from_float)
}

pub fn pair(first: Value, second: Value) -> Value {
    Value::Tuple(vec![first, second].into())
}
