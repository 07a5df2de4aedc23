//! The network modules.
