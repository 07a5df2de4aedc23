//! Looking at paths.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use pycompat::codec;
use rustix::fs::{Access, access};
use wire::invocation::Environment;
use wire::module::{OrFail, Result, Stop};

use super::checksum::Algorithm;
use crate::accounts;

/// What is at a path. A symlink is not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Absent,
    Directory,
    Link,
    /// A file that has more than one name.
    Hard,
    File,
}

impl Found {
    pub fn at(path: &Path) -> Result<Self> {
        match fs::symlink_metadata(path) {
            Ok(metadata) => Ok(Self::of(&metadata)),
            Err(error) if is_missing(&error) => Ok(Self::Absent),
            Err(error) => Err(error).or_fail(|| format!("Could not inspect {}", path.display())),
        }
    }

    pub fn of(metadata: &Metadata) -> Self {
        match metadata.file_type() {
            kind if kind.is_symlink() => Self::Link,
            kind if kind.is_dir() => Self::Directory,
            _ if metadata.nlink() > 1 => Self::Hard,
            _ => Self::File,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Absent => "absent",
            Self::Directory => "directory",
            Self::Link => "link",
            Self::Hard => "hard",
            Self::File => "file",
        }
    }
}

pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// The system's words for an error, such as `Permission denied`.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error ").next().unwrap_or_default().into()
}

/// An error as Python prints it, which is what playbooks look for in `msg`.
pub fn python_error(error: &io::Error, path: &Path) -> String {
    match error.raw_os_error() {
        Some(code) => format!("[Errno {code}] {}: '{}'", reason(error), text(path)),
        None => error.to_string(),
    }
}

/// A file's time as results show it.
pub fn seconds(whole: i64, nanoseconds: i64) -> f64 {
    whole as f64 + nanoseconds as f64 * 1e-9
}

pub fn now() -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// The content of a file, or `None` if there is no such file.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if is_missing(&error) => Ok(None),
        read => read.map(Some).or_fail(|| format!("Could not read {}", path.display())),
    }
}

/// The length of a file's content, where that can be told without reading it. The files of `/proc`
/// and `/sys` take no room, and their sizes say nothing.
pub fn length(metadata: &Metadata) -> Option<u64> {
    (metadata.blocks() > 0).then_some(metadata.len())
}

/// Whether a path leads to a regular file with this SHA-1. A known length may save reading it.
pub fn holds(path: &Path, wanted_length: Option<u64>, sha1: &str) -> bool {
    let may_match = |found: &Metadata| length(found).zip(wanted_length).is_none_or(|(a, b)| a == b);
    path.metadata().is_ok_and(|found| found.is_file() && may_match(&found))
        && Algorithm::Sha1.of_file(path).is_ok_and(|found| found == sha1)
}

pub fn may(path: &Path, wanted: Access) -> bool {
    access(path, wanted).is_ok()
}

/// The folder that holds a path, which is `.` for a bare name.
pub fn parent(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
        Some(parent) => parent,
        None => path,
    }
}

/// A path as results hold it, with all of its bytes.
pub fn text(path: &Path) -> String {
    codec::from_os(path)
}

pub fn ends_with_slash(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"/")
}

/// Resolves the symlinks in a path. Unlike `canonicalize`, it lets the path or a target be missing.
pub fn real(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    fs::canonicalize(path).unwrap_or_else(|_| {
        let mut resolved = PathBuf::new();
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
        resolve(&mut resolved, &absolute, &mut { MOST_LINKS });
        resolved
    })
}

fn resolve(resolved: &mut PathBuf, rest: &Path, links_left: &mut usize) {
    for component in rest.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(component),
        }
        if *links_left > 0
            && let Ok(target) = fs::read_link(&resolved)
        {
            *links_left -= 1;
            resolved.pop();
            resolve(resolved, &target, links_left);
        }
    }
}

/// Refuses a symlink with which an ordinary user would steer us to what is not that user's own.
pub fn refuse_planted_link(path: &Path) -> Result<()> {
    let Some(link) = path.symlink_metadata().ok().filter(Metadata::is_symlink) else {
        return Ok(());
    };
    let target = real(path);
    let owner = target.ancestors().find_map(|it| it.metadata().ok()).map(|it| it.uid());
    if [Some(0), Some(rustix::process::geteuid().as_raw()), owner].contains(&Some(link.uid())) {
        return Ok(());
    }
    let (path, target) = (path.display(), target.display());
    Err(Stop::failed(format!("The owner of the symlink {path} does not own its target, {target}")))
}

/// Creates a folder and those above it, and lists the new ones from the top down.
pub fn create_folders(path: &Path) -> io::Result<Vec<PathBuf>> {
    let named = path.ancestors().filter(|folder| !folder.as_os_str().is_empty());
    let missing: Vec<_> = named.take_while(|folder| !folder.exists()).collect();
    let mut created = Vec::new();
    for folder in missing.into_iter().rev() {
        match fs::create_dir(folder) {
            Ok(()) => created.push(folder.to_owned()),
            // Another task got there first.
            Err(_) if folder.is_dir() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(created)
}

pub fn user_name(uid: u32) -> Option<String> {
    accounts::user_by_id(uid).map(|user| user.name)
}

pub fn group_name(gid: u32) -> Option<String> {
    accounts::group_by_id(gid).map(|group| group.name)
}

/// Expands `$NAME`, `${NAME}` and a leading `~`. What is not known stays as it is written.
pub fn expand_path(path: &str, environment: &Environment) -> String {
    let variable = |name: &str| environment.get(name).cloned().or_else(|| codec::variable(name));
    let path = pycompat::path::expandvars(path, variable);
    let Some(rest) = path.strip_prefix('~') else { return path };
    let (user, below) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let home = if user.is_empty() { variable("HOME") } else { None };
    match home {
        Some(home) if below.is_empty() => home,
        Some(home) => format!("{}{below}", home.trim_end_matches('/')),
        None => codec::from_os(accounts::expand_home(&path)),
    }
}

/// [`expand_path`] where no task's environment has a say.
pub fn expand(path: &str) -> String {
    expand_path(path, &Environment::new())
}

/// For a temporary file or folder, under a hidden name that says whose it is.
pub fn draft() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".understudy-");
    builder
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::{expand_path, fs, real};

    #[test]
    fn paths_expand_from_the_tasks_environment() {
        let environment = [("HOME".into(), "/h/".into()), ("A".into(), "x".into())].into();
        assert_eq!(expand_path("~/$A-${A}y/$NO_SUCH/$", &environment), "/h/x-xy/$NO_SUCH/$");
    }

    #[test]
    fn real_follows_dangling_links_and_survives_loops() {
        let folder = tempfile::tempdir().unwrap();
        let root = fs::canonicalize(folder.path()).unwrap();
        symlink("missing/../target", root.join("dangling")).unwrap();
        symlink("loop", root.join("loop")).unwrap();
        assert_eq!(real(&root.join("dangling/below")), root.join("target/below"));
        assert_eq!(real(&root.join("loop")), root.join("loop"));
    }
}
