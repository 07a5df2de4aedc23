//! What every end-to-end test uses: the real binary in a folder of its own, and real SSH hosts.

mod folder;
mod process;
mod sshd;

pub use folder::Folder;
pub use process::{Outcome, Running, wait_until};
pub use sshd::Sshd;
