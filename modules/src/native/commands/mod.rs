//! The commands modules.
