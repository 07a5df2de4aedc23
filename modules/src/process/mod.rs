//! Starting programs, collecting what they print, and stopping them.

mod command;
mod exit;
pub(crate) mod halt;
mod locale;
mod pump;
mod roll;
mod search;
#[cfg(test)]
mod tests;
pub(crate) mod tree;

pub(crate) use command::{Command, Output};
pub(crate) use exit::{ExitNotice, wait_readable};
pub use halt::manages_packages;
pub(crate) use locale::locale_variables;
pub use pump::{LINGER, OUTPUT_LIMIT, OUTPUT_TOO_LONG, QUIET, WRITER_CUT_OFF};
pub(crate) use roll::{Roll, Rolls};
pub(crate) use search::{require, which};
pub use tree::stop_marked;
