//! Why a request has no answer.

use std::fmt;

use engine_core::Fault;
use futures_util::future::BoxFuture;

pub type Result<T> = std::result::Result<T, LinkError>;
pub type Asking<'a, T> = BoxFuture<'a, Result<T>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkError {
    Unreachable(String, Prospect),
    /// The host is there, but this task cannot be done or its outcome cannot be known.
    Failed(String),
    /// The host is there and has been sent nothing, but no agent can run on it.
    NoAgent(String),
}

/// What another try at an unreachable host may bring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prospect {
    MayPass,
    /// sshd's `MaxStartups`, which many hosts behind one jump host can reach.
    Crowded,
    /// The same again, or worse: trying a wrong password again would lock the account.
    Lasting,
}

impl LinkError {
    pub(crate) fn may_pass(&self) -> bool {
        matches!(self, Self::Unreachable(_, Prospect::MayPass | Prospect::Crowded))
    }
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unreachable(message, _) | Self::Failed(message) | Self::NoAgent(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for LinkError {}

impl From<LinkError> for Fault {
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::Unreachable(reason, _) => Self::Unreachable(reason),
            LinkError::Failed(cause) | LinkError::NoAgent(cause) => Self::broken(cause),
        }
    }
}
