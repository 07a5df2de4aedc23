//! Folders that only this user can enter, for the sockets and pipes that lead from ssh to us.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use engine_core::lock;
use tempfile::TempDir;

/// A socket's path has 103 bytes on macOS, and this leaves room for the names below it.
const LONGEST_PARENT: usize = 70;

#[derive(Default)]
pub struct PrivateFolders(Mutex<Vec<Weak<TempDir>>>);

impl PrivateFolders {
    /// It is removed when it is dropped.
    pub fn make(&self) -> io::Result<Arc<TempDir>> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("understudy-").permissions(Permissions::from_mode(0o700));
        // ssh would take `%`, `$` and `~` in a key's path for tokens.
        let is_fit = |parent: &PathBuf| {
            let is_plain = |text: &str| !text.contains(['%', '$', '~']);
            parent.to_str().is_some_and(|text| text.len() <= LONGEST_PARENT && is_plain(text))
        };
        let chosen = std::path::absolute(std::env::temp_dir()).ok().filter(is_fit);
        // A container whose root is read-only may have only the last.
        let mut parents = chosen.into_iter().chain(["/tmp", "/dev/shm"].map(PathBuf::from));
        let folder = parents.find_map(|parent| builder.tempdir_in(parent).ok()).map(Arc::new);
        let folder = folder.ok_or_else(|| io::Error::other("TMPDIR and /tmp cannot be written"))?;
        let mut folders = lock(&self.0);
        folders.retain(|folder| folder.strong_count() > 0);
        folders.push(Arc::downgrade(&folder));
        Ok(folder)
    }

    /// At the end of a run, which does not wait for the tasks that hold them.
    pub fn remove_all(&self) {
        for folder in lock(&self.0).drain(..).filter_map(|folder| folder.upgrade()) {
            let _ = fs::remove_dir_all(folder.path());
        }
    }
}
