//! `assemble`: joins the fragments here, if this is where they are.

use std::path::Path;

use connect::{Call, Source};
use dsl::loader::unreadable;
use dsl::template::Recorder;
use dsl::value::{Map, Value};
use engine_core::Result;
use machine::fragments::Fragments;
use wire::module::Stop;

use super::source_and_destination;
use crate::executor::Executor;
use crate::step::Step;

pub(super) async fn run(step: &Step, host: &Executor<'_>) -> Result<Map> {
    let (name, _) = source_and_destination(step)?;
    let mut call = Call::new(host.invocation("assemble", &step.args));
    if !step.flag_or("remote_src", true)? {
        let mut options = Value::map_to_json(&step.args);
        options.retain(|name, _| ["delimiter", "regexp", "ignore_hidden"].contains(&name.as_str()));
        let mut fragments: Fragments =
            wire::arguments::parse("assemble", options, &machine::paths::expand)?;
        // On the controller, Ansible adds a line end even to a delimiter that has one.
        if let Some(delimiter) = fragments.delimiter.as_mut().filter(|text| !text.is_empty()) {
            delimiter.push('\n');
        }
        let decrypts = step.flag_or("decrypt", true)?;
        let read = |path: &Path| {
            Recorder::note_file(path);
            let content = match decrypts {
                true => step.loader().bytes(path),
                false => std::fs::read(path).map_err(|error| unreadable(path, &error)),
            };
            content.map_err(|diagnostic| Stop::failed(diagnostic.message))
        };
        call.attach(&name, &Source::bytes(fragments.join(&step.find_file("files", &name)?, read)?));
    }
    host.call(call).await
}
