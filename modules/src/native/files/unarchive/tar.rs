//! Tar files, with any compression that the host's GNU tar reads.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use super::{Format, Job, Plan};
use crate::module::{Result, Stop};
use crate::support::paths;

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
    members: Vec<PathBuf>,
}

impl<'a> Tar<'a> {
    pub(super) fn open(job: &'a Job<'a>) -> Result<Self> {
        let mut signature = [0; 2];
        let _ = File::open(job.archive).and_then(|mut file| file.read_exact(&mut signature));
        let program = job.program(&["gtar", "tar"])?;
        let mut tar =
            Self { job, program, is_gzipped: signature == [0x1f, 0x8b], members: Vec::new() };
        let listing = job.command(&tar.words("--list", Vec::new())).env("LC_ALL", "C").run()?;
        let names = listing.stdout.lines().map(|line| line.trim_start_matches('/'));
        tar.members =
            names.map(unescape).filter(|it| !job.options.excludes(&paths::text(it))).collect();
        let cause = match listing.stderr.trim() {
            _ if listing.truncated => "it has too many members",
            cause if !listing.success() => cause,
            _ if tar.members.is_empty() => "it has no files",
            _ => return tar.refuse_own_links().map(|()| tar),
        };
        let program = &tar.program;
        Err(job.no_handler(&format!(
            "Command \"{program}\" could not handle archive: Unable to list files in the archive: {cause}"
        )))
    }

    /// Refuses a member that lies behind one of the archive's own symlinks.
    fn refuse_own_links(&self) -> Result<()> {
        let folders: HashSet<_> =
            self.members.iter().flat_map(|it| it.ancestors().skip(1)).collect();
        let is_suspect = |it: &PathBuf| {
            it.file_name().is_some()
                && !paths::ends_with_slash(it)
                && folders.contains(it.as_path())
        };
        if !self.members.iter().any(is_suspect) {
            return Ok(());
        }
        // Some archives name folders with no slash, and only the long listing tells those from links.
        let words = self.words("--list", vec!["--verbose".into()]);
        let listing = self.job.command(&words).env("LC_ALL", "C").run_checked()?.stdout;
        let links: Vec<_> =
            listing.lines().filter(|line| line.starts_with('l')).map(unescape).collect();
        for suspect in self.members.iter().filter(|member| is_suspect(member)) {
            let name = suspect.display();
            if links.iter().any(|line| paths::text(line).contains(&format!("{name} -> "))) {
                return Err(Stop::failed(format!(
                    "The archive unpacks files through its own symlink '{name}'"
                )));
            }
        }
        Ok(())
    }

    fn words(&self, action: &str, writing: Vec<String>) -> Vec<String> {
        let Job { options, dest, archive, .. } = self.job;
        let mut words = vec![self.program.clone(), action.into(), "-C".into(), paths::text(dest)];
        words.extend(self.is_gzipped.then(|| "-z".into()));
        words.extend((!options.extra_opts.is_empty()).then(|| "--show-transformed-names".into()));
        words.extend(options.extra_opts.iter().cloned().chain(writing));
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

    fn replaces_links(&self) -> bool {
        let options = self.job.options;
        !options.keep_newer && !options.extra_opts.iter().any(|it| FOLLOWING.contains(&it.as_str()))
    }

    fn plan(&self) -> Result<Option<Plan>> {
        let report = self.job.command(&self.words("--diff", self.writing())).run()?;
        let differs =
            report.stdout.lines().chain(report.stderr.lines()).any(|line| self.matters(line));
        Ok(differs.then(|| Plan { command: self.words("--extract", self.writing()), diff: None }))
    }
}

/// In the C locale, tar lists what is not printable ASCII as `\n` or `\303`.
fn unescape(mut name: &str) -> PathBuf {
    const LETTERS: &str = "abtnvfr";
    let mut bytes = Vec::new();
    while let Some((plain, rest)) = name.split_once('\\') {
        let octal = rest.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let control = rest.get(..1).and_then(|it| LETTERS.find(it)).map(|index| index as u8 + 7);
        bytes.extend(plain.bytes().chain([octal.or(control).unwrap_or(b'\\')]));
        name = rest.get(if octal.is_some() { 3 } else { 1 }..).unwrap_or(rest);
    }
    bytes.extend(name.bytes());
    paths::from_bytes(&bytes)
}
