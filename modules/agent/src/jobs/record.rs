//! A job's record.
//!
//! It is one JSON object, with the keys that Ansible's job file would have, because playbooks read
//! that file. Our status lies apart from them under one key, so no module's result can alter it.

use std::fmt;
use std::time::Duration;

use machine::processes::ProcessId;
use serde::de::IgnoredAny;
use serde_json::{Value as Json, json};
use wire::jobs::{JobId, Moment, State, Status};
use wire::module::Object;

const STATUS_KEY: &str = "understudy_status";
/// Format 1 lacks the fields that have a default.
const FORMAT: u64 = 2;

/// The supervisor, unless it belongs to another boot or another machine.
pub(super) fn local_supervisor(status: &Status) -> Option<ProcessId> {
    let local = status.supervisor.as_ref().filter(|it| it.boot_id == machine::boot_id())?;
    Some(ProcessId { pid: local.process.pid, start_tick: local.process.start_tick })
}

/// Unless it ended in another boot or on another machine.
pub(super) fn time_since_end(status: &Status) -> Option<Duration> {
    let end = status.ended_in_boot.as_ref().filter(|end| end.boot_id == machine::boot_id())?;
    Some(machine::uptime().saturating_sub(Duration::from_secs(end.uptime)))
}

pub(super) fn overdue_by(status: &Status) -> Option<Duration> {
    let deadline = local_supervisor(status).and(status.supervisor.as_ref()?.deadline)?;
    machine::uptime().checked_sub(Duration::from_secs(deadline))
}

fn ending_now(status: Status) -> Status {
    let end = Moment { boot_id: machine::boot_id().into(), uptime: machine::uptime().as_secs() };
    Status { ended: Some(machine::now()), ended_in_boot: Some(end), ..status }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Record {
    pub status: Status,
    pub result: Object,
}

/// Why a file is no record that we can use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Damaged(&'static str),
    /// It has no status. Ansible's own job files look like that.
    Foreign(Object),
    OtherFormat(u64),
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged(how) => write!(f, "its record is damaged: {how}"),
            Self::Foreign(_) => f.write_str("its record is damaged: it has no status"),
            Self::OtherFormat(other) => {
                write!(f, "its record has format {other}, and this version reads up to {FORMAT}")
            }
        }
    }
}

impl Record {
    pub fn running(status: Status, id: &JobId) -> Self {
        let result = [("started", json!(true)), ("finished", json!(false))];
        let result = result.into_iter().chain([("ansible_job_id", json!(id))]);
        let result = result.map(|(key, value)| (key.into(), value)).collect();
        Self { status: Status { state: State::Running, ..status }, result }
    }

    pub fn finished(status: Status, result: Object) -> Self {
        let rc = result.get("rc").and_then(Json::as_i64);
        let failed = result.get("failed").and_then(Json::as_bool).unwrap_or(rc.unwrap_or(0) != 0);
        Self { status: Status { state: State::Finished, failed, rc, ..ending_now(status) }, result }
    }

    /// Of a job that has ended with no result.
    pub fn cut_short(status: Status, state: State, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        let result = [("failed".into(), json!(true)), ("msg".into(), json!(reason))];
        let status = Status { state, reason: Some(reason), failed: true, ..ending_now(status) };
        Self { status, result: result.into_iter().collect() }
    }

    pub fn timed_out(status: Status) -> Self {
        Self::cut_short(status, State::TimedOut, "Timeout exceeded")
    }

    pub fn killed(status: Status) -> Self {
        Self::cut_short(status, State::Killed, "The job was killed")
    }

    pub fn lost(status: Status, why: impl fmt::Display) -> Self {
        Self::cut_short(status, State::Lost, format!("The job was lost: {why}"))
    }

    /// Says how the job ended, and nothing of what it handled.
    pub fn erased(status: Status) -> Self {
        let name = status.name.filter(|_| !status.has_secret_name);
        let reason = status.reason.filter(|_| !status.declined);
        let status = Status { erased: true, name, reason, rc: None, held_at: None, ..status };
        Self { status, result: Object::new() }
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut status = json!(self.status);
        status["format"] = FORMAT.into();
        let mut whole = self.result.clone();
        whole.insert(STATUS_KEY.into(), status);
        pycompat::json::to_string(&whole.into()).into_bytes()
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Flaw> {
        let Ok(Json::Object(mut result)) = pycompat::json::parse_bytes(bytes) else {
            let is_cut = serde_json::from_slice::<IgnoredAny>(bytes).is_err_and(|it| it.is_eof());
            return Err(Flaw::Damaged(if is_cut {
                "it is cut short"
            } else {
                "it is no JSON object"
            }));
        };
        let Some(status) = result.shift_remove(STATUS_KEY) else {
            return Err(Flaw::Foreign(result));
        };
        match status.get("format").and_then(Json::as_u64) {
            Some(1..=FORMAT) => serde_json::from_value(status)
                .map(|status| Self { status, result })
                .map_err(|_| Flaw::Damaged("its status is incomplete")),
            Some(other) => Err(Flaw::OtherFormat(other)),
            None => Err(Flaw::Damaged("it names no format")),
        }
    }
}
