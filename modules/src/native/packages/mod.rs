//! The packages modules.
