//! Tests of lookups.
