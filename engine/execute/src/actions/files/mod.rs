//! The actions that move files between the controller and a host.

mod assemble;
mod copy;
mod fetch;
mod template;
mod tree;
mod unarchive;
mod uri;

use std::path::Path;

use connect::Source;
use dsl::loader::unreadable;
use engine_core::{Fault, Result};
use plugins::lookups::is_in_vault;

use super::Action;
use crate::step::Step;

pub(super) const ACTIONS: &[Action] = &[
    on_host!("assemble", assemble::run, []),
    on_host!("copy", copy::run, [OneCall, OnlyCalls]),
    on_host!("fetch", fetch::run, [ActsOutside]),
    on_host!("template", template::run, [OneCall, OnlyCalls, RendersFile]),
    on_host!("unarchive", unarchive::run, []),
    on_host!("uri", uri::run, [TakesAsync]),
];

fn source_and_destination(step: &Step) -> Result<(String, String)> {
    step.text("src")
        .zip(step.text("dest"))
        .ok_or_else(|| Fault::failed("src and dest are required"))
}

/// A file to send, decrypted if it is in a vault and the task does not say otherwise.
async fn source(step: &Step, path: &Path) -> Result<Source> {
    if step.flag_or("decrypt", true)? && is_in_vault(path).unwrap_or(false) {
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
