//! What playbooks observe of Python's standard library, for the controller and the agent alike.

pub mod repr;

/// A boolean as Ansible spells it in keywords, options and settings.
pub fn parse_flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "y" | "yes" | "on" | "1" | "true" | "t" => Some(true),
        "n" | "no" | "off" | "0" | "false" | "f" => Some(false),
        _ => None,
    }
}
