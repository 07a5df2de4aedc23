//! What a controller may ask of a host queue, and what it is told.

use std::fmt;
use std::time::Duration;

use pycompat::shlex;
use serde::{Deserialize, Serialize};

/// Every request is harmless to send again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// The queue's folder, or `None` for the machine's own.
    pub folder: Option<String>,
    pub operation: Operation,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Operation {
    /// Asks for the queue's rank, and makes the queue if there is none.
    Identify,
    /// Gets a place unless the run has one, and waits for its turn.
    Take(Claim),
    Leave {
        token: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    pub run: Run,
    /// With this many runs waiting already, the run gets no place.
    pub most_waiting: Option<usize>,
    /// After this long the answer is [`Answer::Waiting`]. The place is kept.
    pub patience: Duration,
    /// The run has had its turn, and wants it back only if no other has had one since.
    pub has_held: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// It tells a run's own entry from the others, and has no part in their order.
    pub token: String,
    /// For people: who runs what, and from where.
    pub description: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    /// All runs take their queues in the order of their ranks, so none can deadlock with another.
    Rank(String),
    Held(Turn),
    Waiting {
        holder: Rival,
        ahead: usize,
    },
    Full {
        holder: Rival,
        waiting: usize,
    },
    Overtaken(Rival),
    Left,
    Failed(String),
}

impl Answer {
    /// The turn of a run that came back after a dropped link, or why it may not go on.
    pub fn into_held(self) -> Result<Turn, String> {
        match self {
            Self::Held(turn) => Ok(turn),
            refusal => Err(refusal.why_lost()),
        }
    }

    pub fn why_lost(self) -> String {
        match self {
            Self::Overtaken(rival) | Self::Waiting { holder: rival, .. } => format!(
                "this run lost its place in the host queue while its connection was down, and \
                 another run got in between: {rival}"
            ),
            Self::Failed(why) => why,
            _ => "this run lost its place in the host queue".into(),
        }
    }
}

/// What the tasks of a run need to hold its place, whichever user they run as.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// Absolute.
    pub folder: String,
    pub run: Run,
    /// The path of the agent that took the place.
    pub agent: String,
    /// How the path of each of the run's listed commands begins.
    pub roll: String,
}

impl Turn {
    /// Text for any login shell, after which that shell holds the place until it ends.
    pub fn prelude(&self) -> String {
        let Self { folder, run, agent, .. } = self;
        format!("{} || exit 1; ", shlex::join([agent.as_str(), "hold", folder, &run.token]))
    }

    /// The same for a become user's `sh` inside that shell, which may outlive it. That user cannot
    /// run the login's agent, so the shell lists itself, with its session and pid.
    pub fn inner_prelude(&self) -> String {
        let session = r#"$(cut -d" " -f6 /proc/$$/stat)"#;
        format!("touch {}{session}.$$ || exit 1; ", shlex::quote(&self.roll))
    }
}

/// Another run, as its entry describes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rival {
    pub description: String,
    /// When its turn began, in seconds since 1970.
    pub since: Option<u64>,
}

/// Any user of the host may have written the description, so it gets no control of the terminal.
impl fmt::Display for Rival {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printable = self.description.chars().filter(|character| !character.is_control());
        f.write_str(&printable.take(300).collect::<String>())?;
        let since =
            self.since.and_then(|since| jiff::Timestamp::from_second(since.try_into().ok()?).ok());
        since.map_or(Ok(()), |since| write!(f, ", since {since}"))
    }
}
