//! The file system, as far as the language needs it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use pycompat::path::normalize;

/// The most that [`Files::read`] holds in memory. A file that is only copied is never read by it.
pub const MAX_FILE_BYTES: u64 = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Anything that can be read, so a pipe too.
    File,
    Directory,
}

pub trait Files: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// Follows symbolic links.
    fn kind(&self, path: &Path) -> Option<FileKind>;
    /// The paths of a folder's entries, sorted.
    fn list(&self, path: &Path) -> io::Result<Vec<PathBuf>>;
    /// The path with its symbolic links followed.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(normalize(path))
    }
}

/// Files that exist only in memory, for tests.
#[derive(Default)]
pub struct MemoryFiles(Mutex<BTreeMap<PathBuf, Vec<u8>>>);

impl MemoryFiles {
    pub fn new<P: AsRef<Path>, C: Into<Vec<u8>>>(files: impl IntoIterator<Item = (P, C)>) -> Self {
        let memory = Self::default();
        files.into_iter().for_each(|(path, content)| memory.write(path, content));
        memory
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl Into<Vec<u8>>) {
        self.contents().insert(normalize(path.as_ref()), content.into());
    }

    fn contents(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Vec<u8>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.contents().get(&normalize(path)).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let (contents, path) = (self.contents(), normalize(path));
        let found = contents.keys().find(|file| file.starts_with(&path))?;
        Some(if *found == path { FileKind::File } else { FileKind::Directory })
    }

    fn list(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        let (contents, folder) = (self.contents(), normalize(path));
        let names =
            contents.keys().filter_map(|file| file.strip_prefix(&folder).ok()?.iter().next());
        Ok(names.dedup().map(|name| path.join(name)).collect())
    }
}
