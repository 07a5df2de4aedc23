//! The filters and tests that look at the controller's file system.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use dsl::template::{Argument, Call, Function, Recorder, Result};
use dsl::value::Value;
use pycompat::codec::to_path;

use crate::Opened;

pub const FILTERS: &[Function] =
    &[Function::new("fileglob", fileglob), Function::new("realpath", realpath)];

pub const TESTS: &[Function] = &[
    Function::new("directory", |call| holds(call, Path::is_dir)),
    Function::new("exists", |call| holds(call, Path::exists)),
    Function::new("file", |call| holds(call, Path::is_file)),
    Function::new("is_dir", |call| holds(call, Path::is_dir)),
    Function::new("is_file", |call| holds(call, Path::is_file)),
    Function::new("is_link", |call| holds(call, Path::is_symlink)),
    Function::new("is_mount", |call| holds(call, is_mount)),
    Function::new("is_same_file", same_file),
    Function::new("link", |call| holds(call, Path::is_symlink)),
    Function::new("link_exists", |call| holds(call, |path| path.symlink_metadata().is_ok())),
    Function::new("mount", |call| holds(call, is_mount)),
    Function::new("same_file", same_file),
    Function::new("vaulted_file", vaulted_file),
];

fn input(call: &Call) -> Result<PathBuf> {
    call.arguments([])?;
    call.subject().str().map(to_path).inspect(|path| Recorder::note_file(path))
}

fn holds(call: &Call, test: fn(&Path) -> bool) -> Result<Value> {
    Ok(test(&input(call)?).into())
}

fn identity(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

fn is_mount(path: &Path) -> bool {
    let [own, parent] = [path, &path.join("..")].map(fs::symlink_metadata);
    own.ok().zip(parent.ok()).is_some_and(|(own, parent)| {
        !own.is_symlink() && (own.dev() != parent.dev() || identity(&own) == identity(&parent))
    })
}

fn same_file(call: &Call) -> Result<Value> {
    let [other] = call.arguments(["f2"])?;
    let identify = |path: Argument| -> Result<_> {
        let path = path.str()?;
        Recorder::note_file(to_path(path));
        Ok(identity(&fs::metadata(to_path(path)).map_err(|cause| format!("'{path}': {cause}"))?))
    };
    Ok((identify(call.subject())? == identify(other)?).into())
}

fn vaulted_file(call: &Call) -> Result<Value> {
    let path = input(call)?;
    let refuse = |cause| format!("Cannot test if '{}' is a vault: {cause}", path.display());
    Ok(is_in_vault(&path).map_err(refuse)?.into())
}

/// It reads only the start of the file, which may be of any size.
pub fn is_in_vault(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    Opened::at(path)?.take(64).read_to_end(&mut start)?;
    Ok(dsl::vault::is_encrypted(&start))
}

/// The regular files that match, in the order of the file system, as Ansible gives them.
pub fn files_matching(pattern: &str, base: &Path) -> Vec<String> {
    let pattern_path = base.join(to_path(pattern));
    let is_literal = |path: &&Path| !path.to_string_lossy().contains(['*', '?', '[']);
    pattern_path.ancestors().find(is_literal).into_iter().for_each(Recorder::note_file);
    let mut paths = pycompat::glob::glob(pattern, base);
    paths.retain(|path| base.join(to_path(path)).is_file());
    paths
}

fn fileglob(call: &Call) -> Result<Value> {
    call.arguments([])?;
    Ok(files_matching(call.subject().str()?, Path::new(".")).into_iter().collect())
}

fn realpath(call: &Call) -> Result<Value> {
    let [strict] = call.arguments(["strict"])?;
    let path = to_path(call.subject().str()?);
    let path = call.renderer.settings().environment().current_dir.join(path);
    Recorder::note_file(&path);
    if strict.flag_or(false) {
        fs::metadata(&path).map_err(|cause| format!("'{}': {cause}", path.display()))?;
    }
    Ok(machine::paths::real(&path).as_path().into())
}
