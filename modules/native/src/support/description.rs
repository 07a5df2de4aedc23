//! The keys that describe a file in a result.

use std::fs;
use std::os::unix::fs::MetadataExt;

use machine::paths::{Found, group_name, user_name};
use pycompat::codec;
use wire::module::{Object, Outcome};

use super::{mode, selinux};

/// Ansible describes the file that any module's result names as `path` or `dest`.
pub(crate) fn describe_named_file(result: &mut Object) {
    let named = result.get("path").or_else(|| result.get("dest"));
    let Some(path) = named.and_then(|path| path.as_str()).map(codec::to_path) else { return };
    let Some(metadata) = path.exists().then(|| fs::symlink_metadata(&path).ok()).flatten() else {
        return;
    };
    let (uid, gid) = (metadata.uid(), metadata.gid());
    let mut description = Outcome::default()
        .with("uid", uid)
        .with("gid", gid)
        .with("owner", user_name(uid).unwrap_or_else(|| uid.to_string()))
        .with("group", group_name(gid).unwrap_or_else(|| gid.to_string()))
        .with("mode", mode::octal(metadata.mode()))
        .with("state", Found::of(&metadata).name())
        .with("size", metadata.len());
    if let Some(label) = selinux::label(&path) {
        description.set("secontext", label);
    }
    result.extend(description.keys);
}
