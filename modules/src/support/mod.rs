//! The support.
