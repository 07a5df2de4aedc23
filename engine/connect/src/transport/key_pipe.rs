//! Hands ssh the text of a private key through a named pipe, so that it is on no disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use engine_core::lock;
use nix::sys::stat::Mode;
use rustix::fs::OFlags;
use tempfile::TempDir;

use crate::Secret;

/// Gives the key to each reader, until it is dropped.
pub struct KeyPipe {
    pub path: PathBuf,
    folder: Arc<Mutex<Option<Arc<TempDir>>>>,
}

impl KeyPipe {
    pub fn new(folder: Arc<TempDir>, key: &Secret) -> io::Result<Self> {
        let (path, text) = (folder.path().join("key"), format!("{}\n", key.expose().trim()));
        lay_pipe(&path)?;
        let pipe = Self { path: path.clone(), folder: Arc::new(Mutex::new(Some(folder))) };
        let folder = pipe.folder.clone();
        std::thread::Builder::new().spawn(move || {
            while let Ok(mut reader) = File::options().write(true).open(&path) {
                // ssh reads a key several times. Only a new pipe keeps the readings apart.
                if lock(&folder).as_ref().is_none_or(|_| lay_pipe(&path).is_err()) {
                    break;
                }
                let _ = reader.write_all(text.as_bytes());
            }
        })?;
        Ok(pipe)
    }
}

impl Drop for KeyPipe {
    /// The thread waits for a reader, so one last reader ends it.
    fn drop(&mut self) {
        let mut folder = lock(&self.folder);
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let _reader = rustix::fs::open(&self.path, flags, rustix::fs::Mode::empty());
        *folder = None;
    }
}

fn lay_pipe(path: &Path) -> io::Result<()> {
    let next = path.with_extension("next");
    nix::unistd::mkfifo(&next, Mode::S_IRUSR | Mode::S_IWUSR)?;
    fs::rename(next, path)
}
