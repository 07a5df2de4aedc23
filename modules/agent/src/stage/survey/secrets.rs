//! Which files a task has written whose diff must not be shown.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use native::stage::record;
use wire::stage::{Note, Prediction};

use super::origin::changed_at;
use crate::stage::Stage;

const PASSWORD_FILES: [&str; 3] = ["/etc/shadow", "/etc/gshadow", "/etc/security/opasswd"];
/// A longer file is known by its path and inode alone.
const LONGEST_READ: u64 = 1 << 20;

/// A file stays secret when a later task edits, moves or copies it.
#[derive(Default)]
pub struct Secrets {
    /// How many such tasks are under way, and since when there has been one.
    open: usize,
    since: i64,
    /// Which of the record's notes are theirs.
    notes: Vec<Range<usize>>,
    paths: HashSet<PathBuf>,
    inodes: HashSet<u64>,
    /// How many lines each secret text has.
    lengths: Vec<usize>,
    /// For the hash of a line, which of those texts have it.
    texts_with: HashMap<u64, Vec<usize>>,
}

impl Secrets {
    pub fn of_real_host() -> Self {
        let mut secrets =
            Self { paths: PASSWORD_FILES.map(PathBuf::from).into(), ..Self::default() };
        PASSWORD_FILES.iter().for_each(|file| secrets.add_text(lines_of(file.as_ref())));
        secrets
    }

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
        for (path, entry) in super::written(stage) {
            let hides_real_folder = || super::is_opaque(&entry) && path.is_dir();
            if (!entry.file_type().is_dir() || hides_real_folder())
                && entry.path().symlink_metadata().is_ok_and(|it| changed_at(&it) >= self.since)
            {
                let on_stage = stage.view(&path);
                self.inodes.extend(on_stage.symlink_metadata().map(|it| it.ino()));
                self.add_text(&lines_of(&on_stage) - &lines_of(&path));
                self.paths.insert(path);
            }
        }
    }

    fn add_text(&mut self, lines: HashSet<u64>) {
        for line in &lines {
            self.texts_with.entry(*line).or_default().push(self.lengths.len());
        }
        self.lengths.push(lines.len());
    }

    /// Whether `text` has half the lines of a secret one, or is mostly made of them. Less may be a
    /// heading that many files share.
    pub fn are_copied_in(&self, text: &[u8]) -> bool {
        let (lines, mut shared) = (lines_in(text), HashMap::new());
        for secret in lines.iter().filter_map(|line| self.texts_with.get(line)).flatten() {
            *shared.entry(*secret).or_insert(0) += 1;
        }
        shared
            .into_iter()
            .any(|(secret, count)| count * 2 >= self.lengths[secret].min(lines.len() + 1))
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
        // A backup has the name of its file, and something after that. So has what a folder held.
        let name = path.as_os_str().as_encoded_bytes();
        let is_copy_of = |it: &PathBuf| {
            let rest = name.strip_prefix(it.as_os_str().as_encoded_bytes());
            rest.is_some_and(|rest| rest.first().is_none_or(|next| b".~-/".contains(next)))
        };
        inode.is_some_and(|inode| self.inodes.contains(&inode)) || self.paths.iter().any(is_copy_of)
    }
}

fn lines_of(path: &Path) -> HashSet<u64> {
    let is_read = path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= LONGEST_READ);
    lines_in(&is_read.then(|| fs::read(path).ok()).flatten().unwrap_or_default())
}

/// The hashes of those that are not blank.
fn lines_in(text: &[u8]) -> HashSet<u64> {
    let hash = |line: &[u8]| {
        let mut hasher = DefaultHasher::new();
        line.hash(&mut hasher);
        hasher.finish()
    };
    let lines = text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).map(hash).collect()
}
