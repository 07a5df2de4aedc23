//! Tells whether a journal that was cut off has all its records.
//!
//! A sync for each request would slow every run. The kernel keeps what was written whatever becomes
//! of the controller's process, so records are lost only if a write fails or the kernel goes down.
//! `RUN.whole` names the boot and the disk under which the journal had a certain length, and is
//! removed when a write fails, which takes no room.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

pub(super) struct Voucher {
    path: PathBuf,
    /// The boot and the disk.
    ground: String,
    file: Option<File>,
}

impl Voucher {
    pub fn beside(journal: &Path) -> io::Result<Self> {
        let boot = machine::processes::read_boot_id()?;
        let ground = format!("{} {:020} ", boot.trim(), fs::metadata(journal)?.dev());
        Ok(Self { path: path_for(journal), ground, file: None })
    }

    pub fn vouches_for(&self, length: u64) -> bool {
        let text = fs::read_to_string(&self.path).unwrap_or_default();
        let written = text.strip_prefix(&self.ground).and_then(|rest| rest.parse::<u64>().ok());
        written.is_some_and(|written| written <= length)
    }

    pub fn renew(&mut self, length: u64) -> io::Result<()> {
        let file = match self.file.take() {
            Some(file) => file,
            None => File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .mode(0o600)
                .open(&self.path)?,
        };
        self.file.insert(file).write_all_at(format!("{}{length:020}", self.ground).as_bytes(), 0)
    }

    pub fn withdraw(&mut self) {
        self.file = None;
        let _ = fs::remove_file(&self.path);
    }
}

pub(super) fn path_for(journal: &Path) -> PathBuf {
    journal.with_extension("whole")
}
