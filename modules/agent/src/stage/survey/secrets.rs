//! Which files a task has written whose diff must not be shown.

use std::collections::HashSet;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use native::stage::record;
use wire::stage::{Note, Prediction};

use super::origin::changed_at;
use crate::stage::Stage;

/// A file stays secret when a later task edits it, moves it or keeps a copy beside it.
#[derive(Default)]
pub struct Secrets {
    /// How many such tasks are under way, and since when there has been one.
    open: usize,
    since: i64,
    /// Which of the record's notes are theirs.
    notes: Vec<Range<usize>>,
    paths: HashSet<PathBuf>,
    inodes: HashSet<u64>,
}

impl Secrets {
    pub fn begin(&mut self, stage: &Stage) {
        if self.open == 0 {
            self.notes.push(stage.notes().len()..usize::MAX);
            self.since = record::now();
            while record::file_time() < self.since {
                std::thread::sleep(Duration::from_micros(500));
            }
        }
        self.open += 1;
    }

    pub fn end(&mut self, stage: &Stage) {
        self.take_stock(stage);
        self.open = self.open.saturating_sub(1);
    }

    pub fn take_stock(&mut self, stage: &Stage) {
        if self.open == 0 {
            return;
        }
        if let Some(theirs) = self.notes.last_mut() {
            theirs.end = stage.notes().len();
        }
        for (path, entry) in super::written(stage).filter(|(_, it)| !it.file_type().is_dir()) {
            if entry.path().symlink_metadata().is_ok_and(|it| changed_at(&it) >= self.since) {
                self.inodes.extend(stage.view(&path).symlink_metadata().map(|it| it.ino()));
                self.paths.insert(path);
            }
        }
    }

    pub fn censor(&self, notes: &mut [Note]) {
        let theirs = notes
            .iter_mut()
            .enumerate()
            .filter(|(at, _)| self.notes.iter().any(|it| it.contains(at)));
        for (_, note) in theirs {
            if matches!(note, Note::Predicted(it) if !matches!(it, Prediction::Service { .. })) {
                *note = Note::Predicted(Prediction::Other("do what a task has hidden".into()));
            }
        }
    }

    pub fn has(&self, path: &Path, inode: Option<u64>) -> bool {
        // A backup has the name of its file, and something after that.
        let name = path.as_os_str().as_encoded_bytes();
        let is_copy_of = |it: &PathBuf| {
            let rest = name.strip_prefix(it.as_os_str().as_encoded_bytes());
            rest.is_some_and(|rest| rest.first().is_none_or(|next| b".~-".contains(next)))
        };
        inode.is_some_and(|inode| self.inodes.contains(&inode)) || self.paths.iter().any(is_copy_of)
    }
}
