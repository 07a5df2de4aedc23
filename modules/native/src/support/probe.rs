//! Ways to look at the host. What cannot be read is absent, and never an error.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use pycompat::codec;
use serde_json::Value as Json;
use wire::module::Object;

use crate::context::Context;
use crate::process::{self, Command};

/// A file's text, without the space around it.
pub fn read(path: impl AsRef<Path>) -> Option<String> {
    Some(codec::from_vec(fs::read(path).ok()?).trim().to_owned())
}

pub fn read_or_empty(path: impl AsRef<Path>) -> String {
    read(path).unwrap_or_default()
}

pub fn number(path: impl AsRef<Path>) -> Option<i64> {
    read(path)?.parse().ok()
}

pub fn exists(path: impl AsRef<Path>) -> bool {
    path.as_ref().exists()
}

/// The names in a folder, sorted.
pub fn list(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| codec::from_os(entry.file_name())).collect();
    names.sort();
    names
}

/// The last component of where a symbolic link points.
pub fn link_name(path: impl AsRef<Path>) -> Option<String> {
    fs::read_link(path).ok()?.file_name().map(codec::from_os)
}

/// What a program prints, if it is installed and succeeds.
pub fn output(context: &Context, program: &str, arguments: &[&str]) -> Option<String> {
    let program = process::which(context, program)?;
    let output = Command::new(context, program).args(arguments).env("LC_ALL", "C").run().ok()?;
    (output.rc == 0).then_some(output.stdout)
}

/// The `name<separator>value` lines of a text, trimmed and in order.
pub fn pairs(text: &str, separator: char) -> impl Iterator<Item = (&str, &str)> {
    let lines = text.lines().filter_map(move |line| line.split_once(separator));
    lines.map(|(name, value)| (name.trim(), value.trim()))
}

/// The shell assignments of a file such as `os-release`.
pub fn assignments(text: &str) -> BTreeMap<&str, &str> {
    pairs(text, '=').map(|(name, value)| (name, value.trim_matches(['"', '\'']))).collect()
}

/// The entries of a JSON object. Any other value has none.
pub fn entries(facts: Json) -> Object {
    match facts {
        Json::Object(entries) => entries,
        _ => Object::new(),
    }
}

/// Undoes the escapes of `fstab` and `/proc/mounts`.
pub fn unescape(field: &str) -> String {
    let escapes =
        [("\\040", " "), ("\\011", "\t"), ("\\012", "\n"), ("\\046", "&"), ("\\134", "\\")];
    escapes.iter().fold(field.into(), |field: String, (code, text)| field.replace(code, text))
}
