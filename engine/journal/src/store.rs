//! The folder of journals: their names, their key, and how long they are kept.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use dsl::diagnostic::{Diagnostic, Result};
use dsl::settings::{Settings, understudy};
use engine_core::events::Recap;
use engine_core::folders;
use jiff::Timestamp;

use super::file::{KeyBytes, Reader, Record, random_key};
use super::format::{Cover, Secret};
use super::voucher;

/// While this file is there, the newest journal is not that of the latest run.
const NO_JOURNAL: &str = "latest-has-none";
/// It takes that name when it is needed, since a full disk may have no room for a new file.
const SPARE: &str = "spare";
const EXTENSION: &str = "journal";

pub struct Store {
    pub(super) is_enabled: bool,
    folder: PathBuf,
    /// Away from the journals, so that a copy of those tells nothing.
    key_file: PathBuf,
    kept: usize,
    /// The most bytes that all journals together may take.
    pub(super) limit: u64,
}

pub struct Summary {
    pub id: String,
    pub(super) started: Timestamp,
    pub folder: PathBuf,
    /// The words after `understudy run`. They may hold a password.
    pub arguments: Vec<OsString>,
    pub(super) playbooks: Vec<String>,
    pub(super) standing: Standing,
    /// Whether nothing is left to resume.
    pub has_succeeded: bool,
    /// Format 1 kept the journals of dry runs too.
    is_dry: bool,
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
            is_enabled: settings.is_on(&understudy::JOURNAL),
            folder: folders::state(settings).join("runs"),
            key_file: folders::config(settings).join("journal.key"),
            kept: settings.int(&understudy::JOURNALS_KEPT)?.try_into().unwrap_or(0),
            limit: u64::try_from(settings.int(&understudy::JOURNALS_MB)?)
                .unwrap_or(0)
                .saturating_mul(1 << 20),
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
        let refusal = |message: String| {
            Diagnostic::new(message).with_help("'understudy runs' lists the runs")
        };
        let read = |id: &String| {
            self.summarize(id)
                .map_err(|cause| refusal(format!("The run {id} cannot be read: {cause}")))
        };
        let ids = self.ids();
        match id {
            Some(id) => {
                let found = ids.iter().find(|own| *own == id);
                read(found.ok_or_else(|| refusal(format!("There is no run '{id}'.")))?)
            }
            None if self.folder.join(NO_JOURNAL).exists() => Err(refusal(
                "The latest run kept no journal. To resume an older one, name it.".into(),
            )),
            None => {
                let latest =
                    ids.iter().rev().map(read).find(|run| !run.as_ref().is_ok_and(|it| it.is_dry));
                latest.unwrap_or_else(|| Err(refusal("No run has kept a journal yet.".into())))
            }
        }
    }

    pub(super) fn summarize(&self, id: &str) -> io::Result<Summary> {
        let file = File::open(self.path(id))?;
        let is_running = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        let mut reader = Reader::new(&file, &self.user_key()?)?;
        let Some(Record::Cover(Cover::Begun(header))) = reader.next()? else {
            return Err(io::Error::other("its journal has no beginning"));
        };
        let (mut standing, mut words, mut is_format_1) = (Standing::CutOff, header.arguments, true);
        while let Some(record) = reader.next()? {
            standing = match record {
                Record::Cover(Cover::Ended(ending)) => {
                    Standing::Ended { exit_code: ending.exit_code, recap: ending.recap() }
                }
                Record::Cover(Cover::Sitting(sitting)) => {
                    let given = sitting.extra_variables.into_iter();
                    let end = words.iter().position(|word| word == b"--").unwrap_or(words.len());
                    words.splice(
                        end..end,
                        given.map(|it| [b"--extra-vars=", &it[..]].concat().into()),
                    );
                    is_format_1 = false;
                    Standing::CutOff
                }
                _ => Standing::CutOff,
            };
        }
        let arguments: Vec<_> =
            words.into_iter().map(|it| OsString::from_vec(it.into_vec())).collect();
        Ok(Summary {
            id: id.into(),
            started: Timestamp::from_second(header.started).map_err(io::Error::other)?,
            folder: OsString::from_vec(header.folder.into_vec()).into(),
            has_succeeded: matches!(header.secret, Secret::Erased)
                || is_format_1 && matches!(standing, Standing::Ended { exit_code: 0, .. }),
            is_dry: is_format_1 && arguments.iter().any(|word| word == "--check" || word == "-C"),
            arguments,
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
        self.prune(1);
        let id = self.new_id();
        let file = File::options().write(true).create_new(true).mode(0o600).open(self.path(&id))?;
        // Where the file system has no locks, nothing tells a live run from a dead one.
        let _ = file.try_lock();
        let _ = fs::remove_file(self.folder.join(NO_JOURNAL));
        let _ = File::options().append(true).create(true).mode(0o600).open(self.folder.join(SPARE));
        Ok((id, file))
    }

    /// The time, unless the clock has gone back. The latest run's id must be the last in order.
    fn new_id(&self) -> String {
        let now = jiff::tz::Offset::UTC.to_datetime(Timestamp::now());
        let id = pycompat::time::strftime_datetime("%Y%m%d-%H%M%S-%f", now, None);
        let after = |latest: String| {
            let (second, fraction) = latest.rsplit_once('-')?;
            Some(format!("{second}-{:06}", fraction.parse::<u32>().ok()? + 1))
        };
        self.ids().pop().filter(|latest| *latest >= id).and_then(after).unwrap_or(id)
    }

    /// Keeps a bare `resume` from taking an older run for this one.
    pub(super) fn note_run_without_journal(&self) {
        let marker = self.folder.join(NO_JOURNAL);
        let _ = fs::rename(self.folder.join(SPARE), &marker).or_else(|_| fs::write(&marker, ""));
    }

    pub(super) fn claim(&self, id: &str) -> io::Result<File> {
        let file = File::options().read(true).write(true).open(self.path(id))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(io::Error::other("it is still running")),
            _ => Ok(file),
        }
    }

    /// Removes the oldest journals that are not in use, and leaves room for `coming` new ones.
    pub(super) fn prune(&self, coming: usize) {
        let mut bytes = 0;
        for (newer, id) in self.ids().iter().rev().enumerate() {
            let path = self.path(id);
            bytes += fs::metadata(&path).map_or(0, |file| file.len());
            if (newer + coming >= self.kept || bytes > self.limit)
                && let Ok(_locked) = self.claim(id)
            {
                let _ = (fs::remove_file(&path), fs::remove_file(voucher::path_for(&path)));
            }
        }
    }

    /// It is made on first use.
    pub(super) fn user_key(&self) -> io::Result<KeyBytes> {
        if !self.key_file.exists() {
            let folder = self.key_file.parent().unwrap_or(&self.key_file);
            make_private_folder(folder)?;
            let mut new = tempfile::NamedTempFile::new_in(folder)?;
            new.write_all(&random_key()?)?;
            new.as_file().sync_data()?;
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
