//! The ways in which a command may fail to start, and how each is reported.

use std::time::Duration;

use crate::LinkError;
use crate::target::Escalation;
use crate::transport::Route;

pub enum Refusal {
    /// `said` is all that it said.
    Ended {
        status: Option<i32>,
        said: String,
    },
    TimedOut {
        after: Duration,
        said: String,
    },
    Failed(String),
    NoAgent(String),
}

impl Refusal {
    /// The error for a login that was refused like this.
    pub fn of_login(self, route: &Route) -> LinkError {
        let reason = match self {
            Self::Failed(message) => return LinkError::Failed(message),
            Self::NoAgent(why) => return LinkError::NoAgent(why),
            Self::Ended { status: Some(status), said } if said.is_empty() => {
                format!("the command ended with status {status} before it began its work")
            }
            Self::Ended { said, .. } => said,
            Self::TimedOut { after, said } => {
                format!("the login did not finish within {} s\n{said}", after.as_secs())
            }
        };
        route.unreachable(reason.trim_end())
    }

    /// The error for a become program that refused like this.
    pub fn of_become(self, escalation: &Escalation) -> LinkError {
        let (user, method) = (&escalation.user, escalation.method());
        LinkError::Failed(match self {
            Self::Failed(message) => message,
            Self::NoAgent(why) => return LinkError::NoAgent(why),
            Self::Ended { said, .. } => format!("Failed to become {user} with {method}: {said}"),
            Self::TimedOut { after, said } => {
                format!(
                    "Timeout ({}s) waiting for privilege escalation prompt: {said}",
                    after.as_secs()
                )
            }
        })
    }
}
