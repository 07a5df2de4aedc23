//! A private folder for the programs that a task brings along.

use std::fs::File;
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use machine::{accounts, paths};
use pycompat::codec::to_path;
use rustix::fs::{StatVfsMountFlags, statvfs};
use tempfile::TempDir;
use wire::module::{OrFail, Result, Stop};

use crate::context::Context;

/// It is removed when dropped.
pub(super) struct Stage(TempDir);

impl Stage {
    /// Hardened hosts mount their temporary folders with `noexec`, so there are several to try.
    pub fn new() -> Result<Self> {
        let folders = [
            std::env::temp_dir(),
            "/var/tmp".into(),
            "/dev/shm".into(),
            accounts::expand_home("~"),
        ];
        let allows_programs = |folder: &&PathBuf| {
            statvfs(*folder).is_ok_and(|mount| !mount.f_flag.contains(StatVfsMountFlags::NOEXEC))
        };
        let mut builder = paths::draft();
        builder.permissions(PermissionsExt::from_mode(0o700));
        let made =
            folders.iter().filter(allows_programs).find_map(|it| builder.tempdir_in(it).ok());
        made.map(Self).ok_or_else(|| {
            let tried = folders.map(|folder| folder.display().to_string()).join(", ");
            Stop::failed(format!(
                "none of these folders can be written and allows programs: {tried}"
            ))
        })
    }

    /// Writes an attachment under the last part of its name.
    pub fn unpack(&self, context: &Context, attachment: usize) -> Result<PathBuf> {
        let name = context.invocation.attachments.get(attachment).map(|it| to_path(&it.name));
        let path = self
            .0
            .path()
            .join(name.as_deref().and_then(Path::file_name).unwrap_or("program".as_ref()));
        let write = || {
            let mut file = File::options().write(true).create_new(true).mode(0o700).open(&path)?;
            io::copy(&mut context.open_attachment(attachment)?, &mut file)
        };
        write().or_fail(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}
