//! Starting programs, collecting what they print, and stopping them.

mod command;
mod exit;
pub mod halt;
mod locale;
mod pump;
mod search;
#[cfg(test)]
mod tests;

pub use command::{Command, Output};
pub use exit::{ExitNotice, wait_readable};
pub use locale::locale_variables;
pub use search::{require, which};
