//! Vault files.
