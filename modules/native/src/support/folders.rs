//! The folders that depend on the task: for temporary files, and the home.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::{fs, io};

use machine::accounts;
use machine::paths::{self, may, real};
use pycompat::codec;
use rustix::fs::Access;

use crate::context::Context;

/// Where the task's temporary files go.
pub(crate) fn temporary_folder(context: &Context) -> PathBuf {
    let named = ["TMPDIR", "TEMP", "TMP"].into_iter().filter_map(|name| context.variable(name));
    let usual = ["/tmp", "/var/tmp"].map(String::from);
    let usable = |folder: &PathBuf| folder.is_dir() && may(folder, Access::WRITE_OK);
    named.chain(usual).map(|name| codec::to_path(&name)).find(usable).unwrap_or_else(|| ".".into())
}

/// Where Ansible would keep the task's files on their way: `remote_tmp`. That folder is not made,
/// lest it be left in a home. The nearest one above it has the same room.
pub(crate) fn staging_folder(context: &Context) -> PathBuf {
    let named = context.invocation.remote_tmp.as_deref().unwrap_or("~/.ansible/tmp");
    let named = codec::to_path(&paths::expand(named));
    let nearest = named.ancestors().find(|folder| folder.is_dir());
    let usable = nearest.filter(|folder| may(folder, Access::WRITE_OK | Access::EXEC_OK));
    usable.map_or_else(|| temporary_folder(context), real)
}

/// A temporary folder that only this user can enter.
pub(crate) fn private_folder(context: &Context) -> io::Result<tempfile::TempDir> {
    paths::draft()
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir_in(staging_folder(context))
}

/// Expands the option `name` anew as an action of Ansible's would. There `~` is the account's home,
/// whatever the task's `environment` says, and even if sudo has kept another user's `HOME`.
pub(crate) fn expand_as_action(context: &Context, name: &str, path: &mut PathBuf) {
    let Some(given) = context.invocation.arguments.get(name).and_then(|it| it.as_str()) else {
        return;
    };
    if given == "~" || given.starts_with("~/") {
        let uid = rustix::process::geteuid().as_raw();
        let is_own =
            |home: &String| codec::to_path(home).metadata().is_ok_and(|it| it.uid() == uid);
        let home = codec::variable("HOME").filter(is_own);
        let mut environment = context.invocation.environment.clone();
        let home = home.or_else(|| Some(accounts::current_user()?.home));
        environment.extend(home.map(|home| ("HOME".into(), home)));
        *path = codec::to_path(&paths::expand_path(given, &environment));
    }
}
