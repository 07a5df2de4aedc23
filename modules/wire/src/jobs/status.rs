//! How a job stands, as its record has it.

use std::fmt;

use serde::{Deserialize, Serialize};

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
    pub supervisor: Option<Supervisor>,
    #[serde(default)]
    pub ended_in_boot: Option<Moment>,
    /// The supervisor's descriptor of the true record, while the disk has no room for that.
    #[serde(default)]
    pub held_at: Option<i32>,
}

/// A time that no jump of the clock moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub boot_id: String,
    /// In seconds on the monotonic clock.
    pub uptime: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Supervisor {
    pub process: Process,
    pub boot_id: String,
    /// In seconds on the monotonic clock.
    pub deadline: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Process {
    pub pid: i32,
    pub start_tick: u64,
}

impl Status {
    pub fn is_running(&self) -> bool {
        self.state == State::Running
    }

    pub fn supervisor_pid(&self) -> Option<i32> {
        self.supervisor.as_ref().map(|supervisor| supervisor.process.pid)
    }
}
