//! The files of jobs, which only their owner can read.
//!
//! | File | Content |
//! |---|---|
//! | `ID` | The record |
//! | `ID.lock` | The job's processes. It is locked while the supervisor lives |
//! | `ID.stdout`, `ID.stderr` | What the job has printed, if anything |
//! | `ID.waiters` | Its length counts the launches that have attached to a `no_log` job |
//! | `ID.watched` | Empty. It keeps the run that polls the job from removing the record |

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use machine::paths;
use machine::processes::ProcessId;
use rustix::process::Signal;
use wire::jobs::JobId;
use wire::output::Stream;
use wire::protocol::encoding::MAX_BYTES;

use super::record::{Flaw, Record, local_supervisor};

/// JSON may take six bytes for one.
const MAX_RECORD: u64 = 6 * MAX_BYTES as u64;
/// How long a supervisor gets to let go of a result that it holds.
const RELEASE_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct Folder(pub PathBuf);

impl Folder {
    pub fn create(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.0)
    }

    pub fn files(&self, id: JobId) -> Files {
        Files { folder: self.clone(), id }
    }

    /// The jobs that have a file whose name is their id and this suffix.
    pub fn ids(&self, suffix: &str) -> io::Result<BTreeSet<JobId>> {
        let names = self.names()?;
        Ok(names.iter().filter_map(|name| JobId::parse(name.strip_suffix(suffix)?)).collect())
    }

    /// Removes the logs and drafts that no record accounts for.
    pub fn sweep(&self, age: Duration) -> io::Result<()> {
        for name in self.names()? {
            let Some((id, suffix)) = name.rsplit_once('.') else { continue };
            let Some(files) = JobId::parse(id).map(|id| self.files(id)) else { continue };
            let is_stray = match suffix {
                "lock" | "stdout" | "stderr" | "waiters" | "watched" => !files.record().exists(),
                other => other.starts_with("draft"),
            };
            let path = self.0.join(&name);
            if is_stray && is_older(&path, age) && !files.is_locked() {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    /// Those who launch or erase a job that has a name take turns. A turn lasts as long as the file.
    pub fn take_turn(&self) -> io::Result<File> {
        let names = open_own(&self.0.join(".names"), private().write(true).create(true))?;
        machine::lock_patiently(|| names.try_lock()).map(|()| names)
    }

    fn names(&self) -> io::Result<Vec<String>> {
        match fs::read_dir(&self.0) {
            Ok(entries) => {
                Ok(entries.flatten().flat_map(|it| it.file_name().into_string()).collect())
            }
            Err(error) if paths::is_missing(&error) => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }
}

pub(super) struct Files {
    pub folder: Folder,
    pub id: JobId,
}

impl Files {
    pub fn record(&self) -> PathBuf {
        self.path("")
    }

    pub fn read(&self) -> io::Result<Result<Record, Flaw>> {
        let stored = self.read_stored()?;
        let Some((supervisor, descriptor)) = holder(&stored) else { return Ok(stored) };
        match File::open(format!("/proc/{}/fd/{descriptor}", supervisor.pid)) {
            Ok(held) if supervisor.is_alive() => decode(held),
            // It may have found room just now.
            _ => self.read_stored(),
        }
    }

    fn read_stored(&self) -> io::Result<Result<Record, Flaw>> {
        decode(open_own(&self.record(), private().read(true))?)
    }

    /// Ends a supervisor that holds the result, so that it does not store it later.
    pub fn release_holder(&self) -> io::Result<()> {
        if let Some((supervisor, _)) = holder(&self.read_stored()?) {
            let started = Instant::now();
            while supervisor.signal(Signal::TERM) && started.elapsed() < RELEASE_PATIENCE {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        Ok(())
    }

    /// Replaces the record in one step that outlasts a power cut.
    pub fn write(&self, record: &Record) -> io::Result<()> {
        let prefix = format!("{}.draft", self.id);
        let mut draft = tempfile::Builder::new().prefix(&prefix).tempfile_in(&self.folder.0)?;
        draft.as_file_mut().write_all(&record.encode())?;
        draft.as_file().sync_data()?;
        draft.persist(self.record())?;
        // Not every file system can sync a folder.
        let _ = File::open(&self.folder.0).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// For a full disk: writes into the block that the record has already.
    pub fn overwrite(&self, record: &Record) -> io::Result<()> {
        let bytes = record.encode();
        let mut file = open_own(&self.record(), private().write(true))?;
        file.write_all(&bytes)?;
        file.set_len(bytes.len() as u64)
    }

    pub fn is_older(&self, age: Duration) -> bool {
        is_older(&self.record(), age)
    }

    /// A running job keeps its logs, since its record comes back when it ends.
    pub fn remove(&self) -> io::Result<()> {
        self.release_holder()?;
        fs::remove_file(self.record())?;
        if !self.is_locked() {
            self.remove_logs();
            self.remove_lock();
            self.remove_waiters();
            let _ = fs::remove_file(self.path(".watched"));
        }
        Ok(())
    }

    /// Counts launches in, or out. Gives none if more would leave than there are.
    pub fn count_waiters(&self, change: i64) -> io::Result<Option<u64>> {
        let file = open_own(&self.path(".waiters"), private().write(true).create(true))?;
        let count = file.metadata()?.len().checked_add_signed(change);
        count.map(|count| file.set_len(count).map(|()| count)).transpose()
    }

    pub fn remove_waiters(&self) {
        let _ = fs::remove_file(self.path(".waiters"));
    }

    pub fn note_watcher(&self) -> io::Result<()> {
        open_own(&self.path(".watched"), private().write(true).create(true)).map(drop)
    }

    pub fn is_watched(&self) -> bool {
        self.path(".watched").exists()
    }

    /// Fails if the id is taken.
    pub fn take_lock(&self) -> io::Result<File> {
        let lock = private().write(true).create_new(true).open(self.path(".lock"))?;
        lock.lock()?;
        Ok(lock)
    }

    pub fn open_lock(&self) -> io::Result<File> {
        open_own(&self.path(".lock"), private().read(true))
    }

    /// Those who ask take a shared lock, so none mistakes another for the supervisor.
    pub fn is_locked(&self) -> bool {
        self.open_lock()
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn remove_lock(&self) {
        let _ = fs::remove_file(self.path(".lock"));
    }

    pub fn create_log(&self, stream: Stream) -> io::Result<File> {
        private().write(true).create_new(true).open(self.log(stream))
    }

    pub fn log_size(&self, stream: Stream) -> u64 {
        self.log(stream).symlink_metadata().map_or(0, |metadata| metadata.len())
    }

    /// A log that is not there is empty.
    pub fn read_log(&self, stream: Stream, offset: u64, most: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        if let Ok(mut log) = open_own(&self.log(stream), private().read(true))
            && log.seek(SeekFrom::Start(offset)).is_ok()
        {
            let _ = log.take(most).read_to_end(&mut bytes);
        }
        bytes
    }

    pub fn remove_logs(&self) {
        for stream in [Stream::Stdout, Stream::Stderr] {
            let _ = fs::remove_file(self.log(stream));
        }
    }

    fn log(&self, stream: Stream) -> PathBuf {
        self.path(match stream {
            Stream::Stdout => ".stdout",
            Stream::Stderr => ".stderr",
        })
    }

    fn path(&self, suffix: &str) -> PathBuf {
        self.folder.0.join(format!("{}{suffix}", self.id))
    }
}

fn decode(file: File) -> io::Result<Result<Record, Flaw>> {
    let mut bytes = Vec::new();
    file.take(MAX_RECORD).read_to_end(&mut bytes)?;
    Ok(Record::decode(&bytes))
}

/// The supervisor that has the true record in memory, and its descriptor of it.
fn holder(stored: &Result<Record, Flaw>) -> Option<(ProcessId, i32)> {
    let status = &stored.as_ref().ok()?.status;
    Some((local_supervisor(status)?, status.held_at?))
}

/// Follows no symlink, and does not wait for the other end of a FIFO.
fn private() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    options
}

/// In a shared folder, another user's file could forge a result or name processes for us to kill.
fn open_own(path: &Path, options: &OpenOptions) -> io::Result<File> {
    let file = options.open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.uid() == rustix::process::geteuid().as_raw() {
        Ok(file)
    } else {
        Err(io::Error::new(ErrorKind::PermissionDenied, "it is not a file of this user's"))
    }
}

fn is_older(path: &Path, age: Duration) -> bool {
    let changed = path.symlink_metadata().and_then(|metadata| metadata.modified());
    changed.is_ok_and(|changed| changed.elapsed().unwrap_or_default() >= age)
}
