//! The lines of `fstab`, and the kernel's list of what is mounted.

use std::path::Path;

use machine::paths;

use crate::support::configuration;
use crate::support::probe::{self, unescape};

/// The source, the mount point, the type, the options, and the numbers for dump and fsck.
pub type Entry = [String; 6];

fn parse(line: &str) -> Option<Entry> {
    let fields = line.split_whitespace().take_while(|field| !field.starts_with('#'));
    let mut fields: Vec<_> = fields.map(unescape).collect();
    // A source may hold a `#`, but after a number it starts a comment.
    if let Some(last) = fields.iter().skip(4).position(|number| number.contains('#')) {
        fields.truncate(4 + last + 1);
        fields[4 + last] = fields[4 + last].split('#').next()?.into();
    }
    (4..=6).contains(&fields.len()).then(|| fields.resize(6, "0".into()))?;
    fields.try_into().ok()
}

fn escape(field: &str) -> String {
    field.replace('\\', "\\134").replace(' ', "\\040").replace('&', "\\046")
}

/// Swap areas all have the mount point `none`, so their sources tell them apart.
fn is_for(entry: &Entry, point: &str, source: Option<&str>) -> bool {
    let [own_source, own_point, kind, ..] = entry;
    let is_swap = own_point == "none" && kind == "swap";
    own_point == point && !(is_swap && source.is_some_and(|source| source != own_source))
}

/// The table with this entry in it, unless it has it already.
pub fn with_entry(table: &str, wanted: &Entry) -> Option<String> {
    let [source, point, ..] = wanted;
    let new_line = wanted.each_ref().map(|field| escape(field)).join(" ");
    let own = |line: &str| parse(line).filter(|entry| is_for(entry, point, Some(source)));
    let is_stale = |line: &str| own(line).is_some_and(|entry| entry != *wanted);
    if !table.lines().any(|line| own(line).is_some()) {
        return Some(configuration::join_lines(table.lines().chain([&*new_line])));
    }
    let lines = table.lines().map(|line| if is_stale(line) { &new_line } else { line });
    table.lines().any(is_stale).then(|| configuration::join_lines(lines))
}

/// The table without a mount point, if it has it.
pub fn without_entry(table: &str, point: &str, source: Option<&str>) -> Option<String> {
    let is_own = |line: &str| parse(line).is_some_and(|entry| is_for(&entry, point, source));
    let others = table.lines().filter(|line| !is_own(line));
    table.lines().any(is_own).then(|| configuration::join_lines(others))
}

/// The source of what is mounted at a path.
pub fn mounted_at(point: &Path) -> Option<String> {
    let point = paths::text(&paths::real(point));
    let mounts = probe::read_or_empty("/proc/self/mounts");
    mounts.lines().filter_map(parse).rfind(|entry| entry[1] == point).map(|[source, ..]| source)
}
