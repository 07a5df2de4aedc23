//! Keeps each payload unpacked under its hash, so that it travels and is compiled only once.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use native::context::Context;
use tempfile::NamedTempFile;
use wire::module::{OrFail, Result, Stop};

/// The number is the version of the layout.
const FOLDER: &str = "understudy-python-1";
const KEPT_FOR: Duration = Duration::from_secs(8 * 24 * 60 * 60);
const WEEK: u64 = 7 * 24 * 60 * 60;

pub(super) struct Cached {
    pub folder: PathBuf,
    /// What the interpreter must first unpack, if the folder is not there yet.
    pub archive: Option<NamedTempFile>,
}

pub(super) fn find_or_fetch(context: &Context) -> Result<Cached> {
    let hash = context.invocation.attachments.first().map(|archive| archive.sha1.as_str());
    let hash = hash.filter(|hash| hex::decode(hash).is_ok_and(|bytes| !bytes.is_empty()));
    let hash = hash.ok_or_else(|| Stop::failed("the Python module came without its code"))?;
    let root = root().ok_or_else(|| {
        Stop::failed("there is no private, writable folder for Python modules: set TMPDIR to one")
    })?;
    // The cleaners of temporary folders remove old files one by one, which would leave half a
    // payload. So none is used for long enough to grow old.
    let folder = root.join(format!("{hash}-{}", machine::now() / WEEK));
    if folder.is_dir() {
        return Ok(Cached { folder, archive: None });
    }
    prune(&root);
    let fetch = || {
        let mut archive = NamedTempFile::new_in(&root)?;
        io::copy(&mut context.open_attachment(0)?, &mut archive).map(|_| archive)
    };
    let archive = fetch().or_fail(|| format!("cannot store the module in {}", root.display()))?;
    Ok(Cached { folder, archive: Some(archive) })
}

/// In the home only if the agent is there too, or runs from memory. Otherwise in the agent's cache.
fn root() -> Option<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let variable =
        |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    // Under sudo, HOME may still be that of the user who logged in.
    let home = variable("HOME").filter(|home| fs::metadata(home).is_ok_and(|it| it.uid() == user));
    let shared =
        variable("TMPDIR").into_iter().chain(["/var/tmp", "/tmp", "/dev/shm"].map(Into::into));
    let shared = shared.map(|folder| folder.join(format!("{FOLDER}-{user}")));
    let own = match std::env::current_exe().ok().filter(|agent| agent.is_file()) {
        Some(agent) if home.as_ref().is_none_or(|home| !agent.starts_with(home)) => {
            Some(agent.with_file_name(FOLDER))
        }
        _ => home.map(|home| home.join(".cache").join(FOLDER)),
    };
    own.into_iter().chain(shared).find(|folder| is_usable(folder, user))
}

fn is_usable(folder: &Path, user: u32) -> bool {
    let is_private = |it: fs::Metadata| it.is_dir() && it.uid() == user && it.mode() & 0o077 == 0;
    DirBuilder::new().recursive(true).mode(0o700).create(folder).is_ok()
        && fs::symlink_metadata(folder).is_ok_and(is_private)
        && rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok()
}

fn prune(root: &Path) {
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let used = entry.metadata().and_then(|metadata| metadata.modified());
        if used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            let _ = fs::remove_dir_all(entry.path()).or_else(|_| fs::remove_file(entry.path()));
        }
    }
}
