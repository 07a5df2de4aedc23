//! What the native modules share.

pub mod attributes;
pub mod checksum;
pub mod configuration;
pub mod diff;
pub mod flags;
pub mod mode;
pub mod paths;
pub mod presence;
pub mod replace;
mod selinux;
pub mod tools;

use crate::context::Context;

/// How much of a large file is handled at a time.
pub const BUFFER: usize = 128 << 10;

/// An environment variable, as a program started by the task would see it.
pub fn variable(context: &Context, name: &str) -> Option<String> {
    context.invocation.environment.get(name).cloned().or_else(|| std::env::var(name).ok())
}
