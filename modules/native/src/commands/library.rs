//! Runs a user's module that needs nothing of Ansible's: a binary, or a script in any language.
//!
//! The first attachment is the module. A second is the file from which it reads its arguments.

use std::path::PathBuf;

use pycompat::repr;
use serde_json::Value as Json;
use wire::arguments;
use wire::module::{Outcome, Property, Result};

use super::staged::Stage;
use crate::context::Context;
use crate::module::Run;
use crate::printed;
use crate::process::{Command, which};

arguments! {
    pub(super) struct Arguments {
        /// The words before the module's path. A binary has none.
        interpreter: Vec<String> = [],
    }
}

impl Run for Arguments {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::NeverDeclines];

    fn run(self, context: &Context) -> Result<Outcome> {
        let stage = Stage::new()?;
        let module = stage.unpack(context, 0)?;
        let mut command = match self.interpreter.split_first() {
            Some((program, options)) => {
                Command::new(context, locate(context, program)).args(options).arg(module)
            }
            None => Command::new(context, module),
        };
        if context.invocation.attachments.len() > 1 {
            command = command.arg(stage.unpack(context, 1)?);
        }
        let mut keys = printed::read_result(context, &command.run()?);
        if let Some(Json::Array(warnings)) = keys.shift_remove("warnings") {
            warnings.iter().for_each(|warning| context.warn(repr::json_str(warning)));
        }
        Ok(Outcome { changed: keys.get("changed").is_some_and(is_true), keys })
    }
}

/// By convention `#!/usr/bin/python` stands for whatever Python the host has.
fn locate(context: &Context, interpreter: &str) -> PathBuf {
    let candidates: &[&str] = match interpreter.rsplit('/').next() {
        Some("python") => &["/usr/bin/python3", "python3", "/usr/libexec/platform-python"],
        _ => &[],
    };
    let found = [interpreter].iter().chain(candidates).find_map(|name| which(context, name));
    found.unwrap_or_else(|| interpreter.into())
}

/// As Python judges it, since shell scripts often print `1` or `"true"`.
fn is_true(value: &Json) -> bool {
    match value {
        Json::Null => false,
        Json::Bool(flag) => *flag,
        Json::Number(number) => number.as_f64() != Some(0.0),
        Json::String(text) => !text.is_empty(),
        Json::Array(items) => !items.is_empty(),
        Json::Object(entries) => !entries.is_empty(),
    }
}
