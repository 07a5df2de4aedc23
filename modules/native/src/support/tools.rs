//! Building command lines for the system's own tools.

use wire::module::{Result, Stop};

use crate::context::Context;
use crate::process::{Command, require};

/// A program that the module cannot do without, looked for in the `sbin` folders too.
pub fn tool<'a>(context: &'a Context, name: &str) -> Result<Command<'a>> {
    Ok(Command::new(context, require(context, name)?))
}

/// The words whose conditions hold.
pub fn chosen<const N: usize>(words: [(bool, &str); N]) -> Vec<&str> {
    words.into_iter().filter_map(|(holds, word)| holds.then_some(word)).collect()
}

/// Refuses a name that a tool would take for an option.
pub fn operand<'a>(option: &str, value: &'a str) -> Result<&'a str> {
    if value.starts_with('-') {
        return Err(Stop::failed(format!("{option} may not begin with '-': {value}")));
    }
    Ok(value)
}

/// The options of a command line.
#[derive(Debug, Default)]
pub struct Options(pub Vec<String>);

impl Options {
    pub fn switch(&mut self, name: &str, wanted: bool) -> &mut Self {
        self.0.extend(wanted.then(|| name.into()));
        self
    }

    pub fn value(&mut self, name: &str, value: Option<impl ToString>) -> &mut Self {
        self.0.extend(value.into_iter().flat_map(|value| [name.into(), value.to_string()]));
        self
    }
}
