//! A queue's folder, which all users of the host may share.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use machine::lock_patiently;
use machine::paths;
use wire::queue::Run;

use super::entry::{self, Entry};

/// Every user may create it, and it outlasts a reboot.
const MACHINE_QUEUE: &str = "/var/tmp/understudy-queue";
const ENTRY_SUFFIX: &str = ".place";

pub(super) fn locate(given: Option<&str>) -> PathBuf {
    let path = paths::expand(given.unwrap_or(MACHINE_QUEUE));
    // This drops a final slash, which would have a symlink followed.
    let path: PathBuf = Path::new(&path).components().collect();
    std::path::absolute(&path).unwrap_or(path)
}

pub(super) struct Folder {
    path: PathBuf,
    /// Files are reached through this, so the folder cannot be swapped for a symlink under us.
    handle: File,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let flags = libc::O_DIRECTORY | libc::O_NOFOLLOW;
        let open = || File::options().read(true).custom_flags(flags).open(path);
        let handle = match open() {
            Err(error) if error.kind() == ErrorKind::NotFound => create(path).and_then(|()| open()),
            Err(_) if path.is_symlink() => Err(io::Error::other("it is a symlink")),
            opened => opened,
        };
        Ok(Self { path: path.into(), handle: handle? })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A machine cloned from an image shares the identity, and is told apart by the rest.
    pub fn rank(&self) -> io::Result<String> {
        let _section = self.enter()?;
        let path = self.inside().join("identity");
        if !path.exists() {
            entry::create_readable(&path, crate::random_name()?.as_bytes())?;
        }
        let mut identity = Vec::new();
        entry::open(&path, File::options().read(true))?.take(32).read_to_end(&mut identity)?;
        let (identity, place) = (String::from_utf8_lossy(&identity), self.handle.metadata()?);
        Ok(format!("{identity} {} {}:{}", machine::boot_id(), place.dev(), place.ino()))
    }

    pub fn check_writable(&self) -> io::Result<()> {
        if paths::may(&self.inside(), rustix::fs::Access::WRITE_OK) {
            return Ok(());
        }
        Err(io::Error::other("every user that the run becomes must be able to write there"))
    }

    pub fn enter(&self) -> io::Result<Section<'_>> {
        lock_patiently(|| self.handle.try_lock())?;
        Ok(Section(self))
    }

    fn inside(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.handle.as_raw_fd()).into()
    }
}

/// The folder appears with its final mode, so a second user who comes at once can write to it.
fn create(path: &Path) -> io::Result<()> {
    let parent = paths::parent(path);
    fs::create_dir_all(parent)?;
    let draft = tempfile::Builder::new().prefix(".understudy-queue").tempdir_in(parent)?;
    fs::set_permissions(&draft, Permissions::from_mode(0o1777))?;
    // With a file in it, another run's rename cannot replace it.
    entry::create_readable(&draft.path().join("README"), b"Understudy's runs take turns here.\n")?;
    fs::rename(&draft, path).or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
}

/// The critical section. While it lasts, nobody else draws a ticket or takes a turn.
pub(super) struct Section<'a>(&'a Folder);

impl Section<'_> {
    /// In order of arrival.
    pub fn entries(&self) -> io::Result<Vec<Entry>> {
        let read = |ticket| Entry::read(self.path(ticket)).transpose();
        self.tickets()?.into_iter().filter_map(read).collect()
    }

    pub fn draw(&self, run: &Run, now: u64) -> io::Result<Entry> {
        let ticket = self.tickets()?.last().map_or(Some(1), |last| last.checked_add(1));
        let ticket = ticket.ok_or_else(|| io::Error::other("it has run out of tickets"))?;
        Entry::create(self.path(ticket), run, now)
    }

    fn tickets(&self) -> io::Result<Vec<u64>> {
        let mut tickets = Vec::new();
        for file in fs::read_dir(self.0.inside())? {
            let name = file?.file_name();
            let ticket = name.to_str().and_then(|name| name.strip_suffix(ENTRY_SUFFIX));
            tickets.extend(ticket.and_then(|ticket| ticket.parse::<u64>().ok()));
        }
        tickets.sort_unstable();
        tickets.dedup();
        Ok(tickets)
    }

    fn path(&self, ticket: u64) -> PathBuf {
        self.0.inside().join(format!("{ticket}{ENTRY_SUFFIX}"))
    }
}

impl Drop for Section<'_> {
    fn drop(&mut self) {
        let _ = self.0.handle.unlock();
    }
}
