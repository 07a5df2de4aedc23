//! The last step of an upload. That it runs at all shows that the folder allows programs.

use std::fs::{self, File};
use std::io::{self, Read};
use std::time::Duration;

use sha2::{Digest, Sha256};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Moves `./upload-PID`, which is this program, to its name in the cache.
pub fn install(sha256: &str) -> io::Result<()> {
    let upload = std::env::args_os().next().unwrap_or_default();
    let mut file = File::open(&upload)?;
    let mut content = Vec::new();
    file.read_to_end(&mut content)?;
    if hex::encode(Sha256::digest(&content)) != sha256 {
        return Err(io::Error::other("the upload was damaged on its way"));
    }
    // Otherwise a power cut could leave an empty file under the trusted name.
    file.sync_all()?;
    fs::rename(&upload, format!("agent-{sha256}"))?;
    prune()
}

/// This program, if it has that SHA-256.
pub fn own_executable(sha256: &[u8]) -> Option<Vec<u8>> {
    let content = fs::read(native::own_program::path()).ok()?;
    (hex::encode(Sha256::digest(&content)).as_bytes() == sha256).then_some(content)
}

/// Removes other versions that nobody has run lately, and uploads that were cut short.
fn prune() -> io::Result<()> {
    for entry in fs::read_dir(".")?.flatten() {
        let kept_for = match entry.file_name().to_string_lossy().split_once('-') {
            Some(("agent", _)) => DAY * 30,
            Some(("upload", _)) => DAY,
            _ => continue,
        };
        let used = entry.metadata().and_then(|metadata| metadata.accessed());
        if used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > kept_for)) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}
