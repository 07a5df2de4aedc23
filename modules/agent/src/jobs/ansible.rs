//! The file of a job that Ansible launched.

use native::printed::flatten_messages;
use serde_json::Value as Json;
use wire::jobs::{State, Status};
use wire::module::Object;

use super::record::Record;

/// It names no process and no deadline, so it is taken at its word.
pub(super) fn record(mut file: Object) -> Record {
    // Before 2.19 these were numbers.
    let flag = |key| file.get(key).and_then(|it| it.as_bool().or(it.as_i64().map(|it| it != 0)));
    if (flag("started"), flag("finished")) == (Some(true), Some(false)) {
        return Record {
            status: Status { state: State::Running, ..Status::default() },
            result: file,
        };
    }
    let message = file.get("msg").and_then(Json::as_str);
    if message == Some("Timeout exceeded") && file.contains_key("child_pid") {
        return Record { result: file, ..Record::timed_out(Status::default()) };
    }
    flatten_messages(&mut file);
    Record::finished(Status::default(), file)
}
