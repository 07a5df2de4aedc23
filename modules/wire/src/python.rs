//! What the bridge asks of a host.

use serde::{Deserialize, Serialize};

/// In Ansible's order. The first that the host has is used.
pub const INTERPRETERS: [&str; 10] = [
    "python3.15",
    "python3.14",
    "python3.13",
    "python3.12",
    "python3.11",
    "python3.10",
    "python3.9",
    "python3.8",
    "/usr/bin/python3",
    "python3",
];

/// Stands for the arguments in a module's script. `payloads.py` puts it there.
pub const ARGUMENTS_MARK: &str = "__UNDERSTUDY_ARGUMENTS__";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Runs a module. Attached are its zip archive, and the script that Ansible itself would send.
    Module {
        /// A path, or a shell command.
        interpreter: String,
        payload: Payload,
    },
    /// Gives the `path` of the first of these programs that the host has, or none.
    Discover { candidates: Vec<String> },
    /// Gives `rc`, `stdout` and `stderr`. An attachment is the command's input.
    Shell { command: String },
    /// Writes the attachment to a file.
    Put { path: String },
    /// Sends a file back.
    Fetch { path: String },
}

/// What there is to know about an archive of one module and its `module_utils`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Payload {
    /// The name under which the module is imported. Without one, only its script can run.
    pub import_name: Option<String>,
    /// Payloads that agree on this have the same `basic`, and so can share a warm interpreter.
    pub foundation: String,
    /// How arguments and results are encoded, since ansible-core 2.19.
    pub profile: Option<String>,
}
