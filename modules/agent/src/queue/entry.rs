//! One run's entry in a queue. All users can read it, and only its maker writes to it.
//!
//! The time of its last change may lie ahead. The place is then reserved until that time.
//! It stays after the run has gone, until a later run's turn, as the proof of who had the last one.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use machine::paths;
use native::roll::Roll;
use serde::{Deserialize, Serialize};
use wire::queue::{Rival, Run};

const FORMAT: u32 = 1;
const SIZE_LIMIT: u64 = 16 << 10;
/// A reservation that a reboot has cut into lasts until the host has been up for this long.
const AFTER_BOOT: Duration = Duration::from_secs(120);

/// A later format may add fields. The ticket and the lock decide who runs, whatever the content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Content {
    pub format: u32,
    pub run: Run,
    /// In seconds since 1970.
    pub arrived: u64,
    pub held_since: Option<u64>,
}

pub(super) struct Entry {
    path: PathBuf,
    content: Option<Content>,
    /// Whether it was in use when it was read.
    pub counts: bool,
}

impl Entry {
    /// What we cannot open, or is no plain file, is no entry.
    pub fn read(path: PathBuf) -> io::Result<Option<Self>> {
        let file = match open(&path, File::options().read(true)) {
            Ok(file) => file,
            Err(error) if is_our_fault(&error) => return Err(error),
            Err(_) => return Ok(None),
        };
        let mut bytes = Vec::new();
        (&file).take(SIZE_LIMIT).read_to_end(&mut bytes)?;
        let content = serde_json::from_slice(&bytes).ok();
        let entry = Self { path, content, counts: false };
        Ok(Some(Self { counts: entry.is_used_through(&file), ..entry }))
    }

    pub fn create(path: PathBuf, run: &Run, arrived: u64) -> io::Result<Self> {
        let content = Content { format: FORMAT, run: run.clone(), arrived, held_since: None };
        create_readable(&path, &serde_json::to_vec(&content)?)?;
        Ok(Self { path, content: Some(content), counts: true })
    }

    /// The lock is shared, since a run may reach one host under two names.
    pub fn lock(&self) -> io::Result<File> {
        let file = open(&self.path, File::options().read(true))?;
        // A waiter that looks at the entry has it to itself for a moment.
        machine::lock_patiently(|| file.try_lock_shared())?;
        Ok(file)
    }

    pub fn is_in_use(&self) -> bool {
        open(&self.path, File::options().read(true)).is_ok_and(|file| self.is_used_through(&file))
    }

    /// In this order, because a command is listed and a place reserved before the lock goes.
    fn is_used_through(&self, file: &File) -> bool {
        is_locked(file)
            || is_reserved(file)
            || !self.roll().running().is_ok_and(|commands| commands.is_empty())
    }

    /// The run's commands, listed under its ticket.
    pub fn roll(&self) -> Roll {
        Roll::new(paths::parent(&self.path), self.path.file_stem().unwrap_or_default().display())
    }

    pub fn is_of(&self, run: &Run) -> bool {
        self.content.as_ref().is_some_and(|content| content.run.token == run.token)
    }

    pub fn has_held(&self) -> bool {
        self.content.as_ref().is_some_and(|content| content.held_since.is_some())
    }

    pub fn mark_held(&self) -> io::Result<()> {
        let Some(content) = self.content.clone().filter(|_| !self.has_held()) else {
            return Ok(());
        };
        let mut file = open(&self.path, File::options().write(true))?;
        let metadata = file.metadata()?;
        if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.nlink() != 1 {
            return Err(io::Error::other("the run's entry is not its own"));
        }
        // The new content is the longer, so it covers the old.
        let held = Content { held_since: Some(machine::now()), ..content };
        file.write_all(&serde_json::to_vec(&held)?)
    }

    /// The folder is sticky, so another user's entry stays until that user or root has a turn.
    pub fn remove_if_allowed(&self) {
        let _ = fs::remove_file(&self.path);
    }

    pub fn rival(&self) -> Rival {
        match &self.content {
            Some(Content { run, held_since, .. }) => {
                Rival { description: run.description.clone(), since: *held_since }
            }
            None => Rival { description: "a run whose entry cannot be read".into(), since: None },
        }
    }
}

/// Opens a plain file, never through a symlink, and does not wait for the other end of a FIFO.
pub(super) fn open(path: &Path, options: &mut fs::OpenOptions) -> io::Result<File> {
    let file = options.custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is no plain file")) }
}

/// Makes a new file that all users can read, whatever the umask.
pub(super) fn create_readable(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).create_new(true).mode(0o644).open(path)?;
    let written =
        file.set_permissions(Permissions::from_mode(0o644)).and_then(|()| file.write_all(content));
    written.inspect_err(|_| drop(fs::remove_file(path)))
}

/// When in doubt it is locked, since the other mistake would let two runs overlap.
fn is_locked(file: &File) -> bool {
    match file.try_lock() {
        Ok(()) => file.unlock().is_err(),
        Err(TryLockError::WouldBlock | TryLockError::Error(_)) => true,
    }
}

fn is_reserved(file: &File) -> bool {
    let Ok(file) = file.metadata() else { return false };
    let (made, now, uptime) = (file.ctime().unsigned_abs(), machine::now(), machine::uptime());
    let spans_reboot = uptime < AFTER_BOOT
        && made < now.saturating_sub(uptime.as_secs())
        && file.mtime() > file.ctime();
    // A clock that has been set back ends it, since it would otherwise last that much longer.
    spans_reboot || made <= now && file.modified().is_ok_and(|until| SystemTime::now() < until)
}

/// To pass over an entry for such a reason would let two runs overlap.
fn is_our_fault(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM | libc::EIO))
}
