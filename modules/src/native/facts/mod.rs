//! The facts modules.
