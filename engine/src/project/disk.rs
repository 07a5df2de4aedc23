//! The controller's file system.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use dsl::loader::{FileKind, Files, MAX_FILE_BYTES};

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        match file.metadata()?.len() {
            length @ ..=MAX_FILE_BYTES => read_bounded(file, length as usize),
            _ => Err(too_large()),
        }
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(if fs::metadata(path).ok()?.is_dir() { FileKind::Directory } else { FileKind::File })
    }

    fn list(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        Ok(paths)
    }
}

/// A pipe or a device has no length, and may never end.
pub(super) fn read_bounded(stream: impl Read, expected_length: usize) -> io::Result<Vec<u8>> {
    let mut content = Vec::with_capacity(expected_length);
    stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut content)?;
    if content.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(content) }
}

fn too_large() -> io::Error {
    let message = format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}
