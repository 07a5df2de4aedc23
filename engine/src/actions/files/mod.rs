//! The actions that move files between the controller and a host.

mod assemble;
mod copy;
mod fetch;
mod template;
mod tree;
mod unarchive;
mod uri;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use dsl::loader::unreadable;
use dsl::value::Value;

use super::{Action, Fault, Result, Step};
use crate::connection::Source;

pub(super) const ACTIONS: &[Action] = &[
    Action::new("assemble", |step| Box::pin(assemble::run(step))),
    Action::new("copy", |step| Box::pin(copy::run(step))),
    Action::new("fetch", |step| Box::pin(fetch::run(step))),
    Action::new("template", |step| Box::pin(template::run(step))),
    Action::new("unarchive", |step| Box::pin(unarchive::run(step))),
    Action::new("uri", |step| Box::pin(uri::run(step))).with_async(),
];

/// An argument as text, unless it is missing or null.
fn text(step: &Step, name: &str) -> Option<String> {
    step.args.get(&Value::from(name)).filter(|value| !value.is_null()).map(Value::to_string)
}

fn flag(step: &Step, name: &str, default: bool) -> bool {
    step.args.get(&Value::from(name)).and_then(Value::to_flag).unwrap_or(default)
}

fn source_and_destination(step: &Step) -> Result<(String, String)> {
    text(step, "src")
        .zip(text(step, "dest"))
        .ok_or_else(|| Fault::failed("src and dest are required"))
}

/// A file to send, decrypted if it is in a vault and the task does not say otherwise.
async fn source(step: &Step, path: &Path) -> Result<Source> {
    if flag(step, "decrypt", true) && is_in_vault(path) {
        if step.loader().vault().secrets().is_empty() {
            let path = path.display();
            return Err(Fault::failed(format!(
                "A vault password or secret must be specified to decrypt {path}"
            )));
        }
        return Ok(Source::bytes(step.loader().bytes(path)?));
    }
    Ok(Source::file(path).await.map_err(|error| unreadable(path, &error))?)
}

fn is_in_vault(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    dsl::vault::is_encrypted(&start)
}
