//! What a command prints: its streams, and the limits that hold wherever it runs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// How many bytes a program may print on each stream.
pub const OUTPUT_LIMIT: usize = 256 << 20;
pub const OUTPUT_TOO_LONG: &str = "The command printed more than 256 MiB on one stream.";

/// After the program has exited, a `tee` or a filter may still be passing its output on. What
/// holds a stream open and says nothing for this long is a daemon.
pub const QUIET: Duration = Duration::from_secs(1);
/// So is what still prints this long after the exit.
pub const LINGER: Duration = Duration::from_secs(5);
pub const WRITER_CUT_OFF: &str = "Something that the command started was still printing 5 s \
    after the command had ended. The rest of its output is not kept.";
