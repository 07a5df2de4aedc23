//! What the native modules share.

pub(crate) mod attributes;
pub(crate) mod configuration;
pub(crate) mod description;
pub(crate) mod diff;
pub(crate) mod encoding;
pub(crate) mod folders;
pub mod mode;
pub(crate) mod presence;
pub(crate) mod probe;
pub(crate) mod replace;
pub mod selinux;
pub(crate) mod tools;
