//! Tests of task results and of version numbers.

pub mod results;
pub mod version;
mod version_schemes;
