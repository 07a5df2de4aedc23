//! The path by which the agent starts itself again.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// It outlasts the agent's file.
const LINK: &str = "/proc/self/exe";

static FILE: OnceLock<PathBuf> = OnceLock::new();

/// To be called before the current folder changes.
pub fn remember() {
    let _ = std::env::current_exe().map(|file| FILE.set(file));
}

/// Under qemu 7 the link is the relative path that the agent was started by, and so breaks.
pub fn path() -> &'static Path {
    let link = Path::new(LINK);
    FILE.get().filter(|_| link.read_link().is_err()).map_or(link, PathBuf::as_path)
}
