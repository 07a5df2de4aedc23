//! What the native modules share.

pub mod attributes;
pub mod checksum;
pub mod diff;
pub mod flags;
pub mod mode;
pub mod paths;
pub mod replace;
mod selinux;
