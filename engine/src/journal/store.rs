//! The folder of journals: their names, their key, and how long they are kept.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use dsl::diagnostic::{Diagnostic, Result};
use dsl::settings::{Setting, Settings};
use jiff::Timestamp;

use super::file::{KeyBytes, Reader, Record, random_key};
use super::format::Cover;
use crate::events::Recap;
use crate::project::folders;

const ENABLED: Setting =
    Setting { env: &["UNDERSTUDY_JOURNAL"], ini: &[("understudy", "journal")] };
const KEPT: Setting =
    Setting { env: &["UNDERSTUDY_JOURNALS_KEPT"], ini: &[("understudy", "journals_kept")] };

const EXTENSION: &str = "journal";

pub struct Store {
    pub(super) is_enabled: bool,
    folder: PathBuf,
    /// Away from the journals, so that a copy of those tells nothing.
    key_file: PathBuf,
    kept: usize,
}

pub struct Summary {
    pub id: String,
    pub(super) started: Timestamp,
    pub folder: PathBuf,
    /// The words after `understudy run`. They may hold a password.
    pub arguments: Vec<OsString>,
    pub(super) playbooks: Vec<String>,
    pub(super) standing: Standing,
}

pub(super) enum Standing {
    Running,
    /// Its controller was killed.
    CutOff,
    Ended {
        exit_code: u8,
        recap: Recap,
    },
}

impl Store {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            is_enabled: settings.flag(&ENABLED)? != Some(false),
            folder: folders::state(settings).join("runs"),
            key_file: folders::config(settings).join("journal.key"),
            kept: settings.int(&KEPT)?.map_or(50, |kept| usize::try_from(kept).unwrap_or(0)),
        })
    }

    /// Oldest first.
    pub(super) fn ids(&self) -> Vec<String> {
        let paths =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let journals =
            paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        let mut ids: Vec<String> =
            journals.filter_map(|path| Some(path.file_stem()?.to_str()?.into())).collect();
        ids.sort();
        ids
    }

    /// The run of that id, or the latest.
    pub fn find(&self, id: Option<&str>) -> Result<Summary> {
        let found =
            self.ids().into_iter().rev().find(|own| id.is_none_or(|id| id == own)).ok_or_else(
                || {
                    let message = id.map_or("No run has kept a journal yet.".into(), |id| {
                        format!("There is no run '{id}'.")
                    });
                    Diagnostic::new(message).with_help("'understudy runs' lists them")
                },
            )?;
        self.summarize(&found)
            .map_err(|cause| Diagnostic::new(format!("The run {found} cannot be read: {cause}")))
    }

    pub(super) fn summarize(&self, id: &str) -> io::Result<Summary> {
        let file = File::open(self.path(id))?;
        let is_running = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        let mut reader = Reader::new(&file, &self.user_key()?)?;
        let Some(Record::Cover(Cover::Begun(header))) = reader.next()? else {
            return Err(io::Error::other("its journal has no beginning"));
        };
        let mut standing = Standing::CutOff;
        while let Some(record) = reader.next()? {
            standing = match record {
                Record::Cover(Cover::Ended(ending)) => {
                    Standing::Ended { exit_code: ending.exit_code, recap: ending.recap() }
                }
                _ => Standing::CutOff,
            };
        }
        Ok(Summary {
            id: id.into(),
            started: Timestamp::from_second(header.started).map_err(io::Error::other)?,
            folder: OsString::from_vec(header.folder.into_vec()).into(),
            arguments: header
                .arguments
                .into_iter()
                .map(|word| OsString::from_vec(word.into_vec()))
                .collect(),
            playbooks: header.playbooks,
            standing: if is_running { Standing::Running } else { standing },
        })
    }

    pub(super) fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.{EXTENSION}"))
    }

    /// A new journal, which stays locked for as long as its run lives.
    pub(super) fn create(&self) -> io::Result<(String, File)> {
        make_private_folder(&self.folder)?;
        self.prune();
        let now = jiff::tz::Offset::UTC.to_datetime(Timestamp::now());
        let id = pycompat::time::strftime_datetime("%Y%m%d-%H%M%S-%f", now, None);
        let file = File::options().write(true).create_new(true).mode(0o600).open(self.path(&id))?;
        // Where the file system has no locks, nothing tells a live run from a dead one.
        let _ = file.try_lock();
        Ok((id, file))
    }

    pub(super) fn claim(&self, id: &str) -> io::Result<File> {
        let file = File::options().read(true).write(true).open(self.path(id))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(io::Error::other("it is still running")),
            _ => Ok(file),
        }
    }

    fn prune(&self) {
        for id in self.ids().iter().rev().skip(self.kept.saturating_sub(1)) {
            let _ = self.claim(id).and_then(|_locked| fs::remove_file(self.path(id)));
        }
    }

    /// It is made on first use.
    pub(super) fn user_key(&self) -> io::Result<KeyBytes> {
        if !self.key_file.exists() {
            let folder = self.key_file.parent().unwrap_or(&self.key_file);
            make_private_folder(folder)?;
            let mut new = tempfile::NamedTempFile::new_in(folder)?;
            new.write_all(&random_key()?)?;
            // Of two first runs at once, one's key stands.
            let _ = new.persist_noclobber(&self.key_file);
        }
        let is_no_key = |_| io::Error::other(format!("'{}' holds no key", self.key_file.display()));
        fs::read(&self.key_file)?.try_into().map_err(is_no_key)
    }
}

fn make_private_folder(path: &Path) -> io::Result<()> {
    if !path.is_absolute() {
        return Err(io::Error::other("there is no home folder"));
    }
    let made = DirBuilder::new().recursive(true).mode(0o700).create(path);
    made.map_err(|error| io::Error::other(format!("'{}': {error}", path.display())))
}
