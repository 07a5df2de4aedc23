//! What every end-to-end test uses: the real binary in a folder of its own, and real SSH hosts.

mod folder;
mod many;
mod process;
mod processes;
mod sshd;

pub use folder::{Folder, engine};
pub use many::failures_among;
pub use process::{Outcome, Running, comes_true, wait_until};
pub use processes::{Process, processes};
pub use sshd::Sshd;
