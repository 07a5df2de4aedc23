//! Names the sources of an agent. Its build script and the controller's both use this, so that a
//! controller can tell whether an agent that was built apart from it is its own.

use std::path::{Path, PathBuf};
use std::{fs, io};

use sha2::{Digest, Sha256};

const SOURCES: [&str; 3] = ["Cargo.lock", "modules", "pycompat/src"];

/// It also has cargo run the build script again when a source changes.
pub fn of(workspace: &Path) -> io::Result<String> {
    let mut digest = Sha256::new();
    for source in SOURCES.map(|source| workspace.join(source)) {
        println!("cargo::rerun-if-changed={}", source.display());
        add(&mut digest, &source)?;
    }
    Ok(format!("understudy-sources:{}", hex::encode(digest.finalize())))
}

fn add(digest: &mut Sha256, path: &Path) -> io::Result<()> {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    // Editors and Python leave these.
    if name.starts_with(b".") || name.ends_with(b"~") || name == b"__pycache__" {
        return Ok(());
    }
    digest.update(name);
    if !path.is_dir() {
        return fs::read(path).map(|content| digest.update(Sha256::digest(content)));
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut entries = entries.collect::<io::Result<Vec<PathBuf>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| add(digest, entry))
}
