//! A home for an account that exists and has none.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, lchown, symlink};
use std::path::Path;

use machine::accounts::User;
use machine::inheritance;
use pycompat::codec;
use walkdir::WalkDir;
use wire::module::{OrFail, Result};

use crate::context::Context;
use crate::support::probe;

pub fn create(
    context: &Context,
    home: &Path,
    owner: &User,
    skeleton: Option<&str>,
    umask: Option<&str>,
) -> Result<()> {
    if context.check_mode() {
        return Ok(());
    }
    let make = || {
        fs::create_dir_all(home)?;
        fs::set_permissions(home, Permissions::from_mode(mode(umask)))?;
        fill(home, &codec::to_path(skeleton.unwrap_or("/etc/skel")), owner)?;
        // Until now the user could not put a link in the way.
        lchown(home, Some(owner.uid), Some(owner.gid))
    };
    make().or_fail(|| format!("Could not create {}", home.display()))
}

fn mode(umask: Option<&str>) -> u32 {
    let definitions = probe::read_or_empty("/etc/login.defs");
    let octal = |text: &str| u32::from_str_radix(text.trim(), 8).ok();
    let defined = |name| definitions.lines().find_map(|line| octal(line.strip_prefix(name)?));
    let umask = umask.and_then(octal).or_else(|| defined("UMASK"));
    defined("HOME_MODE").unwrap_or(0o777 & !umask.unwrap_or(0o022))
}

fn fill(home: &Path, skeleton: &Path, owner: &User) -> io::Result<()> {
    if !skeleton.is_dir() {
        return Ok(());
    }
    let mut copies = Vec::new();
    for entry in WalkDir::new(skeleton).min_depth(1) {
        let entry = entry?;
        let copy = home.join(entry.path().strip_prefix(skeleton).map_err(io::Error::other)?);
        if entry.file_type().is_symlink() {
            symlink(fs::read_link(entry.path())?, &copy)?;
        } else if entry.file_type().is_dir() {
            fs::create_dir(&copy)?;
            fs::set_permissions(&copy, fs::metadata(entry.path())?.permissions())?;
        } else {
            fs::copy(entry.path(), &copy)?;
            inheritance::resemble(entry.path(), &fs::metadata(entry.path())?, &File::open(&copy)?)?;
        }
        copies.push(copy);
    }
    copies.iter().rev().try_for_each(|copy| lchown(copy, Some(owner.uid), Some(owner.gid)))
}
