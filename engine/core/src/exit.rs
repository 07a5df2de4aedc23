//! Exit codes.

use dsl::diagnostic::{Category, Diagnostic};

/// How a run ended. The numbers are ansible-playbook's exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success,
    Error,
    HostsFailed,
    /// Under `--exit-code`, a dry run has found something to change. Ansible does not use its number.
    WouldChange,
    HostsUnreachable,
    PlaybookMistake,
    Interrupted,
}

impl Exit {
    /// For an error in a step whose other errors end the run with `usual`.
    pub fn after(mistake: &Diagnostic, usual: Self) -> Self {
        match mistake.category {
            Some(Category::Unreadable) => Self::Error,
            Some(Category::Malformed) => Self::PlaybookMistake,
            Some(Category::MissingCollection | Category::Deprecated) | None => usual,
        }
    }

    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Error => 1,
            Self::HostsFailed => 2,
            Self::WouldChange => 3,
            Self::HostsUnreachable | Self::PlaybookMistake => 4,
            Self::Interrupted => 99,
        }
    }
}
