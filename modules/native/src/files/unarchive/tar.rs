//! Tar files, with any compression that the host's GNU tar reads.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use machine::paths;
use wire::module::{OrFail, Result, Stop};

use super::confinement::{Destination, OldLinks};
use super::tar_index::{self, Entry, Kind};
use super::{Format, Job, Plan};
use crate::support::folders;

/// What `tar --diff` says of a member that has to be unpacked again.
const DIFFERENCES: [&str; 8] = [
    ": Mod time differs",
    ": Size differs",
    ": Contents differ",
    ": Symlink differs",
    ": File type differs",
    ": No such file or directory",
    ": Invalid owner",
    ": Invalid group",
];
/// With any of these, tar leaves a symlink in place and writes through it.
const FOLLOWING: [&str; 6] = [
    "--keep-directory-symlink",
    "--dereference",
    "-h",
    "--skip-old-files",
    "--keep-old-files",
    "-k",
];

pub(super) struct Tar<'a> {
    job: &'a Job<'a>,
    program: String,
    is_gzipped: bool,
    entries: Vec<Entry>,
    members: Vec<PathBuf>,
}

impl<'a> Tar<'a> {
    pub(super) fn open(job: &'a Job<'a>) -> Result<Self> {
        let mut signature = [0; 2];
        let _ = File::open(job.archive).and_then(|mut file| file.read_exact(&mut signature));
        let (program, is_gzipped) = (job.program(&["gtar", "tar"])?, signature == [0x1f, 0x8b]);
        let mut tar = Self { job, program, is_gzipped, entries: Vec::new(), members: Vec::new() };
        tar.entries = tar.list()?;
        let paths = tar.entries.iter().map(|entry| entry.path.clone());
        tar.members = paths.filter(|path| !job.options.excludes(&paths::text(path))).collect();
        if tar.members.is_empty() { Err(tar.unlisted("it has no files")) } else { Ok(tar) }
    }

    /// The listing goes through a file, since it can be longer than a command's output may be.
    fn list(&self) -> Result<Vec<Entry>> {
        let doing = || "Could not list the archive";
        let folder = folders::private_folder(self.job.context).or_fail(doing)?;
        let index = folder.path().join("index");
        let mut options = Vec::from(tar_index::OPTIONS.map(String::from));
        options.push(format!("--index-file={}", paths::text(&index)));
        let output = self.job.command(&self.words("--list", options)).env("LC_ALL", "C").run()?;
        if !output.success() {
            return Err(self.unlisted(output.stderr.trim()));
        }
        let listing = fs::read(index).or_fail(doing)?;
        Ok(pycompat::codec::from_vec(listing).lines().filter_map(Entry::parse).collect())
    }

    fn unlisted(&self, cause: &str) -> Stop {
        self.job.no_handler(&format!(
            "Command \"{}\" could not handle archive: Unable to list files in the archive: {cause}",
            self.program
        ))
    }

    fn words(&self, action: &str, more: Vec<String>) -> Vec<String> {
        let Job { options, dest, archive, .. } = self.job;
        let mut words = vec![self.program.clone(), action.into(), "-C".into(), paths::text(dest)];
        words.extend(self.is_gzipped.then(|| "-z".into()));
        words.extend((!options.extra_opts.is_empty()).then(|| "--show-transformed-names".into()));
        words.extend(options.extra_opts.iter().cloned().chain(more));
        words.extend(
            options.exclude.iter().map(|it| format!("--exclude={}", it.trim_end_matches('/'))),
        );
        words.extend(["-f".into(), paths::text(archive)]);
        words.extend(options.include.iter().any(|name| name.starts_with('-')).then(|| "--".into()));
        words.extend(options.include.iter().cloned());
        words
    }

    fn writing(&self) -> Vec<String> {
        let options = self.job.options;
        let owner = options.attributes.owner.iter().map(|owner| format!("--owner={owner}"));
        let group = options.attributes.group.iter().map(|group| format!("--group={group}"));
        owner.chain(group).chain(options.keep_newer.then(|| "--keep-newer-files".into())).collect()
    }

    /// An attribute that the task sets is ours to converge, and only root restores an owner.
    fn matters(&self, line: &str) -> bool {
        let attributes = &self.job.options.attributes;
        let is_root = rustix::process::geteuid().is_root();
        let is_nameless = line.contains(": : Warning: Cannot stat");
        !is_nameless && DIFFERENCES.iter().any(|ending| line.ends_with(ending))
            || line.ends_with(": Uid differs") && is_root && attributes.owner.is_none()
            || line.ends_with(": Gid differs") && is_root && attributes.group.is_none()
            || line.ends_with(": Mode differs") && attributes.mode.is_none()
    }
}

impl Format for Tar<'_> {
    fn name(&self) -> &'static str {
        if self.is_gzipped { "TgzArchive" } else { "TarArchive" }
    }

    fn members(&self) -> &[PathBuf] {
        &self.members
    }

    fn confine_to(&self, destination: &Destination) -> Result<()> {
        let options = self.job.options;
        let follows = options.keep_newer
            || options.extra_opts.iter().any(|it| FOLLOWING.contains(&it.as_str()));
        let paths = || self.entries.iter().map(|entry| &entry.path);
        destination
            .admit(paths(), if follows { OldLinks::Followed } else { OldLinks::Replaced })?;

        // A hard link to a file outside would hand that file to the task's `owner` and `mode`.
        let (mut earlier, mut strangers) = (HashSet::new(), Vec::new());
        let mut symlinks = HashSet::new();
        for Entry { path, kind } in &self.entries {
            match kind {
                Kind::HardLink(target) if !earlier.contains(target) => {
                    strangers.push(target);
                    // What it names may be a symlink, and then so is it.
                    symlinks.insert(path);
                }
                Kind::HardLink(target) if symlinks.contains(target) => drop(symlinks.insert(path)),
                Kind::Symlink => drop(symlinks.insert(path)),
                _ => {}
            }
            earlier.insert(path);
        }
        destination.admit(strangers.iter().copied(), OldLinks::Followed)?;
        destination.refuse_detours(paths().chain(strangers), symlinks.into_iter())
    }

    fn plan(&self) -> Result<Option<Plan>> {
        let report = self.job.command(&self.words("--diff", self.writing())).run()?;
        let differs =
            report.stdout.lines().chain(report.stderr.lines()).any(|line| self.matters(line));
        Ok(differs.then(|| Plan { command: self.words("--extract", self.writing()), diff: None }))
    }
}
