//! Zip files. `unzip` cannot compare, so each member is compared here.

use std::fs::{File, Metadata};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use machine::{BUFFER, PERMISSIONS, paths};
use pycompat::{codec, fnmatch};
use wire::module::{Result, Stop};

use super::confinement::{Destination, OldLinks};
use super::zip_index::{self, Entry};
use super::{Format, Job, Plan};
use crate::support::attributes::{Attributes, Wanted};

pub(super) struct Zip<'a> {
    job: &'a Job<'a>,
    entries: Vec<Entry>,
    /// Where each entry goes, below the destination.
    members: Vec<PathBuf>,
}

impl<'a> Zip<'a> {
    pub(super) fn open(job: &'a Job<'a>) -> Option<Self> {
        let mut entries = zip_index::read(job.archive)?;
        let options = job.options;
        let is_flat = options.extra_opts.iter().any(|option| option == "-j");
        let is_included = |name: &str| options.include.iter().any(|it| fnmatch::matches(name, it));
        entries.retain(|Entry { name, .. }| {
            (options.include.is_empty() || is_included(name))
                && !options.excludes(name)
                && !(is_flat && name.ends_with('/'))
        });
        let member = |Entry { name, .. }: &Entry| {
            below_destination(if is_flat { pycompat::path::split(name).1 } else { name })
        };
        Some(Self { job, members: entries.iter().map(member).collect(), entries })
    }

    fn words(&self, newer: Vec<String>) -> Result<Vec<String>> {
        let Job { options, archive, dest, .. } = self.job;
        let mut words = vec![self.job.program(&["unzip"])?, "-o".into()];
        words.extend(options.extra_opts.iter().cloned().chain([paths::text(archive)]));
        words.extend(options.include.iter().map(|pattern| never_an_option(pattern)));
        let excluded = options.exclude.iter().map(|pattern| pattern.trim_end_matches('/'));
        let excluded: Vec<_> =
            excluded.chain(newer.iter().map(String::as_str)).map(never_an_option).collect();
        words.extend((!excluded.is_empty()).then(|| "-x".into()).into_iter().chain(excluded));
        words.extend(["-d".into(), paths::text(dest)]);
        Ok(words)
    }

    /// The differences in rsync's letters: content, size, time, permissions, owner and group.
    fn differences(&self, entry: &Entry, path: &Path, found: &Metadata, wanted: &Wanted) -> String {
        let is_file = found.is_file();
        let mode = match &wanted.mode {
            Some(mode) => Some(mode.applied_to(found.mode())),
            None => entry.mode.map(|mode| found.mode() & 0o7000 | mode & 0o777),
        };
        let uid = wanted.uid.unwrap_or(rustix::process::geteuid().as_raw());
        let letters = [
            ('c', is_file && (found.len() != entry.size || crc(path) != Some(entry.crc))),
            ('s', is_file && found.len() != entry.size),
            ('t', is_file && entry.modified.is_some_and(|time| time.abs_diff(found.mtime()) > 1)),
            (
                'p',
                !found.is_symlink() && mode.is_some_and(|mode| mode != found.mode() & PERMISSIONS),
            ),
            ('o', uid != found.uid()),
            ('g', wanted.gid.is_some_and(|gid| gid != found.gid())),
        ];
        letters.iter().map(|&(letter, differs)| if differs { letter } else { '.' }).collect()
    }
}

impl Format for Zip<'_> {
    fn name(&self) -> &'static str {
        "ZipArchive"
    }

    fn members(&self) -> &[PathBuf] {
        &self.members
    }

    /// `unzip` makes the archive's own symlinks last, so no member can lie behind one.
    fn confine_to(&self, destination: &Destination) -> Result<()> {
        let aliases = self.entries.iter().flat_map(|entry| &entry.aliases);
        let aliases: Vec<_> = aliases.map(|name| below_destination(name)).collect();
        destination.admit(self.members.iter().chain(&aliases), OldLinks::Followed)
    }

    fn plan(&self) -> Result<Option<Plan>> {
        if self.entries.is_empty() && !self.job.options.include.is_empty() {
            return Err(Stop::failed("failed to unpack: 'include' matches nothing in the archive"));
        }
        let unnamed = Attributes::default();
        let wanted = match self.job.options.attributes.resolve() {
            // In a real run, an earlier task may create the owner.
            Err(_) if self.job.context.check_mode() => unnamed.resolve()?,
            resolved => resolved?,
        };
        let (mut diff, mut newer) = (String::new(), Vec::new());
        for (entry, member) in self.entries.iter().zip(&self.members) {
            let (path, kind) = (self.job.dest.join(member), kind_of(entry));
            let is_newer =
                |found: &Metadata| entry.modified.is_some_and(|time| time < found.mtime());
            let line = match path.symlink_metadata() {
                Err(_) => format!(">{kind}++++++.??"),
                Ok(found) if kind != kind_found(&found) => format!("c{kind}++++++.??"),
                Ok(found) if self.job.options.keep_newer && found.is_file() && is_newer(&found) => {
                    newer.push(pycompat::text::backslashed(&entry.name, "\\*?[]"));
                    continue;
                }
                Ok(found) => match self.differences(entry, &path, &found, &wanted).as_str() {
                    "......" => continue,
                    letters => format!(".{kind}{letters}.??"),
                },
            };
            diff += &format!("{line} {}\n", paths::text(member));
        }
        if diff.is_empty() {
            return Ok(None);
        }
        Ok(Some(Plan { command: self.words(newer)?, diff: Some(diff) }))
    }
}

fn below_destination(name: &str) -> PathBuf {
    codec::to_path(name.trim_start_matches('/'))
}

/// `unzip` has no `--`, and takes `-d` for its option even among the patterns.
fn never_an_option(pattern: &str) -> String {
    format!("{}{pattern}", if pattern.starts_with('-') { "\\" } else { "" })
}

fn kind_of(entry: &Entry) -> char {
    match entry.mode.unwrap_or_default() & libc::S_IFMT {
        _ if entry.name.ends_with('/') => 'd',
        libc::S_IFLNK => 'L',
        _ => 'f',
    }
}

fn kind_found(found: &Metadata) -> char {
    match found.mode() & libc::S_IFMT {
        libc::S_IFDIR => 'd',
        libc::S_IFLNK => 'L',
        _ => 'f',
    }
}

fn crc(path: &Path) -> Option<u32> {
    let mut file = BufReader::with_capacity(BUFFER, File::open(path).ok()?);
    let mut hasher = crc32fast::Hasher::new();
    while let chunk @ [_, ..] = file.fill_buf().ok()? {
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Some(hasher.finalize())
}
