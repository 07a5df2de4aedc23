//! What the controller and the agent both know: messages, arguments and results. No system calls.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

pub mod arguments;
pub mod catalog;
pub mod invocation;
pub mod jobs;
pub mod module;
pub mod output;
pub mod protocol;
pub mod python;
pub mod queue;
pub mod stage;
pub mod upload;
