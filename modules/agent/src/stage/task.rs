//! A task on the stage. Its result gets the notes from which the controller forms its verdict.

use native::context::Context;
use native::stage::{self, record};
use serde_json::Value as Json;
use wire::catalog;
use wire::module::{Property, Reply};
use wire::stage::{NOTES, Note};

use super::props;

pub fn run(context: &Context, run_here: fn(&Context) -> Reply) -> Reply {
    let invocation = context.invocation;
    let has = |property| invocation.python.is_none() && catalog::has(&invocation.module, property);
    let (length, misses) = (record::length(), stage::network_misses());
    let mut reply = if has(Property::ActsOutside) { check(context) } else { run_here(context) };
    let has_changed = reply.has_changed();
    let Reply::Result(result) = &mut reply else { return reply };

    let mut notes = record::read(&record::path(), length);
    // A module that has succeeded did without, but a command may have hidden its failure.
    let is_opaque = invocation.python.is_some() || result.contains_key("rc");
    if (is_opaque || has_failed(result.get("failed"))) && stage::network_misses() > misses {
        notes.push(Note::Missed("the network".into()));
    }
    if has_changed {
        let _ = props::place();
    }
    if rustix::fs::statvfs(stage::WINGS).is_ok_and(|room| room.f_bavail == 0 || room.f_favail == 0)
    {
        notes.push(Note::Full);
    }
    if !notes.is_empty() {
        result.insert(NOTES.into(), serde_json::to_value(notes).unwrap_or_default());
    }
    reply
}

fn has_failed(flag: Option<&Json>) -> bool {
    flag.is_some_and(|flag| *flag == true)
}

/// The real host may lack what an earlier task has put on the stage, so its failure proves nothing.
fn check(context: &Context) -> Reply {
    let reason = match stage::check_outside(context.invocation.clone()) {
        Ok(Reply::Result(result)) if has_failed(result.get("failed")) => {
            let message = result.get("msg").and_then(Json::as_str).unwrap_or_default();
            format!("its check failed on the real host: {message}")
        }
        Ok(Reply::Declined(reason)) => reason,
        Ok(reply) => {
            record::add(&Note::Checked);
            return reply;
        }
        Err(error) => format!("it cannot be checked on the real host: {error}"),
    };
    Reply::Result(stage::withhold(reason).keys)
}
