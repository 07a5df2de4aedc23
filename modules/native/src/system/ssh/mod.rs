//! OpenSSH's files of keys.

pub mod authorized_key;
pub mod keypair;
pub mod known_hosts;
mod public_key;
