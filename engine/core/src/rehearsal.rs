//! What a rehearsal has found: of each task, and in the end of each host.

use dsl::value::Text;
use wire::stage::Changes;

/// How far a task was really tried. The later ones are the weaker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    #[default]
    Rehearsed,
    Predicted,
    NotTried,
}

impl Standing {
    pub const ALL: [Self; 3] = [Self::Rehearsed, Self::Predicted, Self::NotTried];

    pub fn word(self) -> &'static str {
        match self {
            Self::Rehearsed => "rehearsed",
            Self::Predicted => "predicted",
            Self::NotTried => "not tried",
        }
    }
}

/// One task's verdict on one host.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    pub standing: Standing,
    /// Why it was not simply rehearsed, or how the fence may have affected it.
    pub reason: String,
    /// Whether the fence may have affected this task, or an earlier one of its host.
    pub is_uncertain: bool,
}

/// What a real run would do to one host, as far as the rehearsal can tell.
#[derive(Clone, Debug, Default)]
pub struct Forecast {
    pub host: Text,
    pub outlook: Outlook,
    /// How many tasks had each [`Standing`].
    pub tasks: [u64; 3],
    pub uncertain: u64,
    /// The tasks that were not tried, and those after which later ones are uncertain, by name.
    pub gaps: Vec<(String, Trial)>,
}

#[derive(Clone, Debug, Default)]
pub enum Outlook {
    /// No task has reached it, other than on the controller.
    #[default]
    Unvisited,
    Staged {
        cap_mb: u64,
        changes: Changes,
    },
    /// Its tasks ran in check mode, for this reason.
    Checked(String),
    /// Its stage was gone before the end, for this reason.
    Lost(String),
}

impl Forecast {
    pub fn has_changes(&self) -> bool {
        matches!(&self.outlook, Outlook::Staged { changes, .. } if !changes.is_empty())
    }

    pub fn is_lost(&self) -> bool {
        matches!(self.outlook, Outlook::Lost(_))
    }
}
