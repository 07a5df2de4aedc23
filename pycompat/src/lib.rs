//! What playbooks observe of Python's standard library, for the controller and the agent alike.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

pub mod codec;
pub mod configparser;
pub mod fnmatch;
pub mod glob;
pub mod json;
pub mod literal;
pub mod number;
pub mod path;
pub mod regex;
pub mod repr;
pub mod set;
pub mod shlex;
pub mod size;
pub mod text;
pub mod time;

/// The most bytes that one operation may add to a text.
const GROWTH_LIMIT: usize = 256 << 20;

/// A boolean as Ansible spells it in keywords, options and settings.
pub fn parse_flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "y" | "yes" | "on" | "1" | "true" | "t" => Some(true),
        "n" | "no" | "off" | "0" | "false" | "f" => Some(false),
        _ => None,
    }
}
