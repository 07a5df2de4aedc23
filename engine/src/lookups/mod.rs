//! The lookups.
