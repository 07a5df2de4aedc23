//! The system modules.
