//! All that runs on a host: the protocol, the agent, jobs, the host queue and the native modules.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

pub mod accounts;
pub mod agent;
pub mod arguments;
pub mod context;
pub mod jobs;
mod machine;
pub mod module;
pub mod native;
pub mod process;
pub mod protocol;
pub mod python;
pub mod queue;
pub mod support;
