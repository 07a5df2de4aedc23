//! What the native modules share.

pub(crate) mod attributes;
pub mod checksum;
pub(crate) mod configuration;
pub(crate) mod diff;
pub(crate) mod encoding;
pub mod flags;
pub mod inheritance;
pub mod mode;
pub mod paths;
pub(crate) mod presence;
pub(crate) mod probe;
pub(crate) mod replace;
mod selinux;
pub(crate) mod tools;

/// How much of a large file is handled at a time.
pub(crate) const BUFFER: usize = 128 << 10;
