//! The files modules.
