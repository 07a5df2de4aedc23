//! Small text files that a module reads whole and writes back. Bytes that are not UTF-8 survive.

use std::path::Path;

use machine::paths;
use pycompat::codec;
use wire::module::Result;

use super::attributes::Attributes;
use super::replace::Writing;
use crate::context::Context;

/// A missing file is empty.
pub fn read(path: impl AsRef<Path>) -> Result<String> {
    Ok(codec::from_bytes(&paths::read_if_present(path.as_ref())?.unwrap_or_default()))
}

/// Replaces the file, or the target of a symlink to it. In check mode it does nothing.
pub fn write(context: &Context, path: impl AsRef<Path>, text: &str) -> Result<()> {
    write_with(context, &paths::real(path.as_ref()), text, Attributes::default())
}

/// As [`write`], but a symlink is itself replaced.
pub fn write_with(
    context: &Context,
    path: &Path,
    text: &str,
    attributes: Attributes,
) -> Result<()> {
    let writing = Writing { attributes, ..Writing::default() };
    writing.replace(context, path, &*codec::to_bytes(text)).map(drop)
}

pub fn join_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().fold(String::new(), |text, line| text + line.as_ref() + "\n")
}
