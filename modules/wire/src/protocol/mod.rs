//! What the controller and the agent say to each other.
//!
//! After a greeting in plain text, each side sends [`frame`]s that hold one message each. A
//! request's [`Work`] and its answer are encoded on their own inside the message, so one that
//! cannot be decoded fails that request and leaves the link alone.

pub mod encoding;
pub mod frame;
mod message;

pub use message::{
    Attempt, Event, Origin, Outcome, Port, Recovery, Request, Start, ToAgent, ToController, Token,
    Urgency, Work,
};

/// Raised whenever a message changes shape.
pub const VERSION: u32 = 2;

/// Starts each line of the handshake, which sets it apart from banners and noisy profiles.
pub const MARKER: &str = "understudy-link:";

/// The size of the pieces in which files and tunnelled bytes travel.
pub const CHUNK: usize = 128 << 10;

/// The chunks that one transfer may have on their way: enough to keep ssh's own window full.
pub const WINDOW: u64 = 32;
