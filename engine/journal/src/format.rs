//! The records of format 2. Fields are stored by position and variants by name, so a new variant,
//! or a last field with a default, is the only change that needs no new format.
//! A journal that began in format 1 keeps its old records.

use dsl::value::Map;
use engine_core::events::{Recap, Tally};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::identity::Identity;
use super::inputs::Sources;
use super::outcome::{Kept, Verdict};
use super::values::Pairs;
use super::version1;

/// One task on one host. It keeps its number when a resumed run does it again.
pub(super) type StepId = usize;

/// A setting that chooses hosts or tasks, with its value. Under another it would be another run.
pub type Chooser = (String, Vec<String>);

/// What the user's key alone opens.
#[derive(Serialize, Deserialize)]
pub(super) enum Cover {
    Begun(Header),
    Sitting(Sitting),
    Ended(Ending),
    /// Format 1 began each later sitting with this.
    Resumed,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Header {
    /// In seconds since 1970.
    pub started: i64,
    pub folder: ByteBuf,
    pub arguments: Vec<ByteBuf>,
    pub playbooks: Vec<String>,
    /// That in which the hosts' answers are encoded.
    pub protocol: u32,
    pub secret: Secret,
}

/// Part of the key to the entries.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Secret {
    Bare(ByteBuf),
    InVault(String),
    /// The run has succeeded, and its entries are gone too.
    Erased,
}

/// A run's first go, or one resumption of it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sitting {
    /// Whether the last records of the sitting before it may be missing.
    pub follows_gap: bool,
    /// The `-e` that it adds. Without them, a later sitting would undo this one's work.
    pub extra_variables: Vec<ByteBuf>,
    pub extent: Extent,
}

/// Whether a resumption's own flags, such as `--tags`, may leave out tasks of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    #[default]
    Whole,
    /// All tasks, under a `--limit` of its own.
    SomeHosts,
    Part,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Ending {
    pub exit_code: u8,
    /// The counts are in the order of the recap.
    hosts: Vec<(String, [u64; 7])>,
}

impl Ending {
    pub fn new(exit_code: u8, recap: &Recap) -> Self {
        let counts = |it: &Tally| {
            [it.ok, it.changed, it.unreachable, it.failed, it.skipped, it.rescued, it.ignored]
        };
        Self {
            exit_code,
            hosts: recap
                .hosts
                .iter()
                .map(|(host, tally)| (host.to_string(), counts(tally)))
                .collect(),
        }
    }

    pub fn recap(self) -> Recap {
        let tally = |[ok, changed, unreachable, failed, skipped, rescued, ignored]: [u64; 7]| {
            Tally { ok, changed, unreachable, failed, skipped, rescued, ignored }
        };
        let hosts = self.hosts.into_iter().map(|(host, counts)| (host.into(), tally(counts)));
        Recap { hosts: hosts.collect(), custom: Map::default() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum Entry {
    /// Later entries of the sitting name each of these two by its position among its kind.
    Task(Identity),
    Sources(Sources),
    /// The hosts for which the shared steps that follow are run.
    Batch(Vec<String>),
    Began {
        step: StepId,
        host: String,
        task: usize,
        guard: Option<Guard>,
        reason: Option<Reason>,
    },
    /// The step took its outcome from the journal.
    Recalled {
        step: StepId,
        guard: Option<Guard>,
    },
    News {
        step: StepId,
        request: usize,
        news: News,
    },
    Ended(StepEnd),
    /// Nothing that the step has done counts any more.
    Voided(StepId, Reason),
    /// What a host has erased, by name: the result of a `no_log` job.
    Keepsake(String, ByteBuf),
    Choosers(Vec<Chooser>),
    /// What the fact cache had for a host before the run first wrote there.
    CachedFacts(String, Pairs),
    /// These two are of format 1.
    Finished(version1::Finished),
    Request {
        host: String,
        task: u64,
        kind: String,
        ordinal: usize,
        news: version1::News,
    },
}

/// A step's place in the outermost block around it that has a `rescue` or an `always`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Guard {
    /// The first step in that block, whichever host's.
    pub block: StepId,
    pub is_cleanup: bool,
}

/// A digest is left out, with the answer, if a typed password went into the request.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum News {
    /// With the agent's token, and the request's id there.
    Sent(Option<u128>, Option<(u64, u64, u64)>),
    Answered(Option<u128>, ByteBuf),
    Collected(ByteBuf),
    /// This sitting has made the same request.
    Claimed,
    /// It never began, or the user has let it run again.
    Dropped,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StepEnd {
    pub step: StepId,
    pub verdict: Verdict,
    /// The hosts that this has taken out of the run.
    pub lost: Vec<String>,
    /// `None` if a typed password went into it.
    pub detail: Option<Detail>,
    /// Whether its verdict and notifications are for a change that an earlier go has made.
    #[serde(default)]
    pub is_inherited: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Detail {
    pub outcome: Kept,
    pub sources: usize,
    /// Of the task's words, and of what those sources held.
    pub digest: u128,
}

/// Why a step runs a second time.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Reason {
    Failed,
    FollowedFailure,
    BlockUndone,
    Changed,
    OtherHosts,
    NotifiedAgain,
    Overwritten,
    TypedPassword,
    Unknown,
    Gap,
    Redone,
    JobFailed,
}

impl Reason {
    pub fn words(self) -> &'static str {
        match self {
            Self::Failed => "it failed",
            Self::FollowedFailure => "it had followed a failure",
            Self::BlockUndone => {
                "its block's rescue or always has run, so the block's tasks run again from its start"
            }
            Self::Changed => "the task, or something that it reads, has changed",
            Self::OtherHosts => "it had run once for other hosts",
            Self::NotifiedAgain => "it has been notified anew",
            Self::Overwritten => "an earlier task has written its file anew",
            Self::TypedPassword => "it uses a typed password, so nothing of it was kept",
            Self::Unknown => "its outcome is unknown",
            Self::Gap => "the journal may have lost its first run",
            Self::JobFailed => "its job failed",
            Self::Redone => "the debugger was running it again",
        }
    }
}
