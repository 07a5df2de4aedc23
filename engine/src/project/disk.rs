//! The controller's file system.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use dsl::loader::{FileKind, Files, MAX_FILE_BYTES};
use engine_core::lock;
use plugins::Opened;

pub(crate) struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = Opened::at(path)?;
        match file.metadata.len() {
            _ if file.metadata.file_type().is_fifo() && path.starts_with("/dev") => {
                read_pipe(path, file)
            }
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

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }
}

/// `/dev/stdin` and `<(command)` give their content once, and it may be asked for again.
fn read_pipe(path: &Path, pipe: Opened) -> io::Result<Vec<u8>> {
    static DRAINED: Mutex<BTreeMap<PathBuf, Vec<u8>>> = Mutex::new(BTreeMap::new());
    Ok(match lock(&DRAINED).entry(path.into()) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(place) => place.insert(read_bounded(pipe, 0)?).clone(),
    })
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
