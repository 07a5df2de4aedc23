//! What the controller and an agent say about a stage: the throwaway view of a host on which a
//! rehearsal plays.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// The key of a result under which a task on a stage lists its [`Note`]s.
pub const NOTES: &str = "understudy_stage_notes";

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Gives the [`Login`] of the agent that is asked.
    DescribeLogin,
    /// Has root's agent make its one stage, and gives the cap that holds. The requests below are
    /// for that stage, and fail once it is gone.
    Set {
        cap_mb: Option<u64>,
        login: Login,
    },
    /// As `Work::Tunnel`, on the stage. Without a `user` it is the login's.
    Enter {
        user: Option<String>,
        words: Vec<String>,
    },
    /// The files that are written from now until `Reveal` may hold secrets.
    Conceal,
    Reveal,
    /// Gives the [`Changes`].
    Survey(Sight),
}

/// Which files come with their text.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sight {
    pub longest: u64,
    /// Whether those do that only their owner may read.
    pub takes_private: bool,
}

/// What a login gives to the commands that it starts.
#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    pub uid: u32,
    pub umask: u32,
    pub folder: String,
    pub environment: Vec<(String, String)>,
}

/// What a task on a stage did beside changing files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Note {
    /// It would do this to the real host. Later tasks see it as done.
    Predicted(Prediction),
    /// It went by the real host's state, which the stage lacks.
    Observed,
    /// It did not wait, and takes for granted what it was to wait for.
    Assumed,
    /// It ran in check mode, so later tasks see nothing of it.
    Checked,
    /// It was left undone, for this reason.
    Withheld(String),
    /// It reached for this, and the stage lacks it.
    Missed(String),
    /// A package manager ran between these times, in nanoseconds since the epoch.
    Installed(i64, i64),
    /// The stage has reached its cap.
    Full,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Prediction {
    Service {
        name: String,
        verb: Verb,
        was_running: bool,
    },
    Setting {
        name: String,
        value: String,
    },
    Mount {
        path: String,
        is_mounted: bool,
    },
    /// Words that can follow "would".
    Other(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verb {
    Start,
    Stop,
    Restart,
    Reload,
}

impl Verb {
    pub fn word(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Stop => "stop",
            Self::Restart => "restart",
            Self::Reload => "reload",
        }
    }

    pub fn named(word: &str) -> Option<Self> {
        [Self::Start, Self::Stop, Self::Restart, Self::Reload]
            .into_iter()
            .find(|it| it.word() == word)
    }
}

impl fmt::Display for Prediction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Service { name, verb, .. } => write!(f, "{} {name}", verb.word()),
            Self::Setting { name, value } => write!(f, "set {name} to {value}"),
            Self::Mount { path, is_mounted: true } => write!(f, "mount {path}"),
            Self::Mount { path, is_mounted: false } => write!(f, "unmount {path}"),
            Self::Other(what) => f.write_str(what),
        }
    }
}

/// How a stage differs from its host.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    pub files: Vec<FileChange>,
    /// How many files of each origin are not in `files`.
    pub folded: Vec<(Origin, u64)>,
    pub packages: Vec<Entry>,
    pub users: Vec<Entry>,
    pub groups: Vec<Entry>,
    /// What each service comes to in the end.
    pub services: Vec<(String, Verb)>,
    /// Words that can follow "would".
    pub others: Vec<String>,
}

impl Changes {
    /// Caches, logs and the like do not count.
    pub fn is_empty(&self) -> bool {
        [&self.packages, &self.users, &self.groups].iter().all(|entries| entries.is_empty())
            && self.files.iter().all(|file| file.origin != Origin::Task)
            && self.services.is_empty()
            && self.others.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    Created,
    Changed,
    Removed,
}

/// A package or an account.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub fate: Fate,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Origin {
    Task,
    Package,
    Cache,
    Log,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileChange {
    pub path: String,
    pub fate: Fate,
    /// Of the files that are not a task's, only those in `/etc` are listed.
    pub origin: Origin,
    /// Its kind, owner and mode, or how they change.
    pub detail: String,
    pub content: Content,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Content {
    /// It has none, or the same as before.
    Same,
    Text {
        before: ByteBuf,
        after: ByteBuf,
    },
    Binary,
    TooLong,
    Secret,
    Private,
}
