//! Cargo takes all that lies in its own checkouts for unchanged, even if it is of another revision.
//! `cargo install --git` into a used target folder would then keep parts of the old program.

use std::path::Path;

/// Has this crate built every time in such a checkout, and so every crate that uses it.
pub fn main() {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    if here.ancestors().any(|folder| folder.join(".cargo-ok").exists()) {
        println!("cargo::rerun-if-changed=/dev/null/missing");
    }
}
