//! What a controller may ask about jobs, and what it is told.

mod id;
mod status;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub use self::id::JobId;
pub use self::status::{Moment, Process, State, Status, Supervisor};
use crate::invocation::Invocation;
use crate::module::Object;

/// For how long the record of a job that has ended is kept.
pub const KEPT_FOR: Duration = Duration::from_hours(7 * 24);

/// Has no `Debug`: a launch's arguments may be secret.
#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    /// Where the records are. `~` and `$NAME` are expanded on the host.
    pub folder: String,
    pub operation: Operation,
}

impl Request {
    /// Whether it is harmless to send again when a link drops. If not, its answer is collected.
    pub fn is_repeatable(&self) -> bool {
        match self.operation {
            Operation::Status { .. } | Operation::Kill { .. } => true,
            Operation::Output { .. } | Operation::Watch { .. } | Operation::List => true,
            Operation::Launch(_) | Operation::Erase { .. } => false,
            Operation::Remove { .. } | Operation::Dismiss { .. } | Operation::Prune { .. } => false,
        }
    }
}

/// An `id` here is whatever the user wrote. One that is no job id names no job.
#[derive(Clone, Serialize, Deserialize)]
pub enum Operation {
    Launch(Box<Launch>),
    /// Is answered when the job has ended, or after `patience`.
    Status {
        id: String,
        patience: Duration,
    },
    Kill {
        id: String,
    },
    /// Removes the record, and leaves the job alone.
    Remove {
        id: String,
    },
    /// Says that somebody else than its run wants to see how the job ends.
    Watch {
        id: String,
    },
    /// Removes the record, unless the job is watched.
    Dismiss {
        id: String,
    },
    /// Takes the result and the output of a job that has ended out of its files, once every launch
    /// that attached to it has had them.
    Erase {
        id: String,
        /// How many launches this reading serves.
        launches: u32,
    },
    /// Reads stdout and stderr from these offsets, and waits up to `patience` for more.
    Output {
        id: String,
        offsets: [u64; 2],
        patience: Duration,
    },
    List,
    /// Removes the records of the jobs that ended at least this long ago.
    Prune {
        age: Duration,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Launch {
    /// The controller picks it, so that it can find the job even if the answer is lost.
    pub id: JobId,
    /// A running job of this name stands in for the new one.
    pub name: Option<String>,
    pub has_secret_name: bool,
    /// What to call the job in a listing.
    pub task: String,
    pub limit: Option<Duration>,
    /// Its attachments must be inline, since the job outlives the link.
    pub invocation: Invocation,
    /// Runs if the module declines, where no controller waits to see that.
    pub stand_in: Option<Invocation>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Answer {
    Job(Box<Job>),
    /// Without results and output.
    Jobs(Vec<Job>),
    Output {
        stdout: ByteBuf,
        stderr: ByteBuf,
        job: Box<Job>,
    },
    Removed {
        path: String,
    },
    NotFound {
        path: String,
    },
    /// No native module takes these arguments. No job was started.
    Declined(String),
    Failed(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    /// The path of its record.
    pub path: String,
    pub status: Status,
    /// The module's result, once the job has finished.
    pub result: Object,
    /// What a job with no result has printed. While it runs, this is only the end of it.
    pub output: Printed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
    pub truncated: bool,
}
