//! Parses playbooks.
