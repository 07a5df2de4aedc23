//! Starting programs, collecting what they print, and stopping them.

mod command;
mod exit;
mod pump;
mod search;
#[cfg(test)]
mod tests;
pub(crate) mod tree;

pub use command::OUTPUT_LIMIT;
pub(crate) use command::{Command, Output};
pub(crate) use exit::{ExitNotice, wait_readable};
pub(crate) use search::{require, which};
pub use tree::stop_marked;
