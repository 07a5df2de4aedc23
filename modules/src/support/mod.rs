//! What the native modules share.

pub mod attributes;
pub mod checksum;
pub mod configuration;
pub mod diff;
pub mod encoding;
pub mod flags;
pub mod mode;
pub mod paths;
pub mod presence;
pub mod replace;
mod selinux;
pub mod tools;

/// How much of a large file is handled at a time.
pub const BUFFER: usize = 128 << 10;
