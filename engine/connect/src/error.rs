//! Why a request has no answer.

use std::fmt;

use engine_core::Fault;

pub type Result<T> = std::result::Result<T, LinkError>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkError {
    Unreachable(String),
    /// The host is there, but this task cannot be done or its outcome cannot be known.
    Failed(String),
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unreachable(message) | Self::Failed(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for LinkError {}

impl From<LinkError> for Fault {
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::Unreachable(reason) => Self::Unreachable(reason),
            LinkError::Failed(cause) => Self::broken(cause),
        }
    }
}
