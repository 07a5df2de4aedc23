//! A job's record.
//!
//! It is one JSON object, with the keys that Ansible's job file would have, because playbooks read
//! that file. Our status lies apart from them under one key, so no module's result can alter it.

use std::fmt;
use std::time::Duration;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::JobId;
use crate::machine;
use crate::module::Object;
use crate::process::tree::ProcessId;

const STATUS_KEY: &str = "understudy_status";
/// Format 1 lacks the fields that have a default.
const FORMAT: u64 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Running,
    Finished,
    TimedOut,
    Killed,
    #[default]
    Lost,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Running => "running",
            Self::Finished => "finished",
            Self::TimedOut => "timed_out",
            Self::Killed => "killed",
            Self::Lost => "lost",
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub state: State,
    /// Why the job has no result.
    pub reason: Option<String>,
    /// Whether it ended in any way but a success.
    pub failed: bool,
    /// Whether its module declined the arguments, and so changed nothing.
    pub declined: bool,
    pub rc: Option<i64>,
    pub name: Option<String>,
    /// Whether its name may hold what `no_log` or a loop's `label` hides.
    #[serde(default)]
    pub has_secret_name: bool,
    pub task: String,
    pub no_log: bool,
    /// Whether its result and its output are gone, because they were secret and have been read.
    #[serde(default)]
    pub erased: bool,
    /// In seconds since 1970, by the host's clock.
    pub started: Option<u64>,
    pub ended: Option<u64>,
    /// In seconds.
    pub limit: Option<u64>,
    pub(super) supervisor: Option<Supervisor>,
    #[serde(default)]
    pub(super) ended_in_boot: Option<Moment>,
    /// The supervisor's descriptor of the true record, while the disk has no room for that.
    #[serde(default)]
    pub(super) held_at: Option<i32>,
}

/// A time that no jump of the clock moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Moment {
    boot_id: String,
    /// In seconds on the monotonic clock.
    uptime: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Supervisor {
    pub process: ProcessId,
    pub boot_id: String,
    /// In seconds on the monotonic clock.
    pub deadline: Option<u64>,
}

impl Status {
    pub fn is_running(&self) -> bool {
        self.state == State::Running
    }

    pub fn supervisor_pid(&self) -> Option<i32> {
        self.supervisor.as_ref().map(|supervisor| supervisor.process.pid)
    }

    /// The supervisor, unless it belongs to another boot or another machine.
    pub(super) fn local_supervisor(&self) -> Option<&Supervisor> {
        self.supervisor.as_ref().filter(|supervisor| supervisor.boot_id == machine::boot_id())
    }

    /// Unless it ended in another boot or on another machine.
    pub(super) fn time_since_end(&self) -> Option<Duration> {
        let end = self.ended_in_boot.as_ref().filter(|end| end.boot_id == machine::boot_id())?;
        Some(machine::uptime().saturating_sub(Duration::from_secs(end.uptime)))
    }

    fn ending_now(self) -> Self {
        let end =
            Moment { boot_id: machine::boot_id().into(), uptime: machine::uptime().as_secs() };
        Self { ended: Some(machine::now()), ended_in_boot: Some(end), ..self }
    }

    pub(super) fn overdue_by(&self) -> Option<Duration> {
        let deadline = self.local_supervisor()?.deadline?;
        machine::uptime().checked_sub(Duration::from_secs(deadline))
    }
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
        Self {
            status: Status { state: State::Finished, failed, rc, ..status.ending_now() },
            result,
        }
    }

    /// Of a job that has ended with no result.
    pub fn cut_short(status: Status, state: State, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        let result = [("failed".into(), json!(true)), ("msg".into(), json!(reason))];
        let status = Status { state, reason: Some(reason), failed: true, ..status.ending_now() };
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
