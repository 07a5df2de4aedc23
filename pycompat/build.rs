//! Cargo takes the sources in its own checkouts for unchanged, even those of another revision, so
//! `cargo install --git` into a used target folder would keep parts of the old program. It does
//! notice for a crate with a build script, and then builds all that uses the crate again.

fn main() {}
