//! Finding programs.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pycompat::codec;
use rustix::fs::{Access, access};
use wire::module::{Result, Stop};

use crate::context::Context;

/// An ordinary user's `PATH` often lacks these, and administration tools live there.
const SYSTEM_FOLDERS: [&str; 3] = ["/sbin", "/usr/sbin", "/usr/local/sbin"];

/// Finds a program along the task's `PATH`, and then in the `sbin` folders.
pub fn which(context: &Context, name: &str) -> Option<PathBuf> {
    let file = codec::to_path(name);
    if name.contains('/') {
        return is_executable(&file).then_some(file);
    }
    folders(context).into_iter().map(|folder| folder.join(&file)).find(|path| is_executable(path))
}

/// As [`which`], for a program that the module cannot do without.
pub fn require(context: &Context, name: &str) -> Result<PathBuf> {
    which(context, name).ok_or_else(|| {
        let searched = env::join_paths(folders(context)).unwrap_or_default();
        Stop::failed(format!(
            "Failed to find required executable \"{name}\" in paths: {}",
            searched.display()
        ))
    })
}

pub(super) fn path(context: &Context) -> OsString {
    let of_task = context.invocation.environment.get("PATH").map(|path| codec::to_os(path));
    of_task.or_else(|| env::var_os("PATH")).unwrap_or_else(|| "/bin:/usr/bin".into())
}

pub(super) fn is_executable(path: &Path) -> bool {
    access(path, Access::EXEC_OK).is_ok() && path.is_file()
}

fn folders(context: &Context) -> Vec<PathBuf> {
    let mut folders: Vec<_> = env::split_paths(&path(context)).collect();
    folders.retain(|folder| !folder.as_os_str().is_empty());
    for folder in SYSTEM_FOLDERS.map(PathBuf::from) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
}
