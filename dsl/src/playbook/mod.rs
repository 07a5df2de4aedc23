//! Parses playbooks.

pub mod key_value;
