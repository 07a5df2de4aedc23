//! The files on its host that a step has worked on, so that it runs again once they are replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use dsl::value::Map;
use engine_core::trail::digest;
use itertools::chain;
use wire::arguments::Json;
use wire::catalog;
use wire::invocation::Invocation;
use wire::module::Property;

use super::outcome::items;

/// What the requests of one go have named.
#[derive(Default)]
pub(super) struct Named {
    /// Each with whether a new request has named it.
    written: BTreeMap<PathBuf, bool>,
    read: BTreeSet<PathBuf>,
    in_commands: BTreeSet<PathBuf>,
    fills_folders: bool,
}

/// As digests.
#[derive(Default)]
pub(super) struct Places {
    /// The files that the step has written, and the contents of the folders that it has filled.
    pub destinations: Vec<u128>,
    /// The contents of the folders that those lie in.
    pub surroundings: Vec<u128>,
    /// The files that it may have read, with what lies around them and what lies in them.
    pub origins: Vec<u128>,
}

impl Named {
    /// Notes the files of a request. Gives whether a new request has named the one that it writes,
    /// for the caller to update.
    pub fn add(&mut self, invocation: &Invocation) -> Option<&mut bool> {
        self.add_read(invocation);
        let writes = !catalog::has(&invocation.module, Property::ReadsItsPath);
        let path = subject(invocation).filter(|_| writes)?;
        self.fills_folders |= catalog::has(&invocation.module, Property::FillsFolder);
        Some(self.written.entry(plain(path)).or_default())
    }

    /// Any whole path among the arguments counts, and any among a command's words.
    pub fn add_read(&mut self, invocation: &Invocation) {
        let values = invocation.arguments.values();
        let values = values.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), |it| it));
        let texts = values.filter_map(Json::as_str);
        let is_whole_path = |text: &&str| text.starts_with(['/', '~']) && !text.contains('\n');
        if catalog::has(&invocation.module, Property::RunsCommand) {
            let paths = texts.flat_map(words).filter(is_whole_path);
            return self.in_commands.extend(paths.map(plain));
        }
        let source = invocation.arguments.get("src").and_then(Json::as_str);
        let paths = texts.filter(is_whole_path).chain(source).chain(subject(invocation));
        self.read.extend(paths.map(plain));
    }

    /// A result has the whole path where a request has only named the folder.
    pub fn places(&self, result: &Map, has_changed: bool) -> Places {
        let reported =
            items(result).iter().map(|item| item.get("dest")).chain([result.get("dest")]);
        let reported = reported.filter(|_| !self.written.is_empty());
        let reported: BTreeSet<_> = reported.filter_map(|it| Some(plain(it?.as_str()?))).collect();
        let written = || self.written.keys().chain(&reported);
        let mut destinations: BTreeSet<_> = written().map(digest).collect();
        if self.fills_folders && has_changed {
            let filled = written().filter(|path| reported.is_empty() || reported.contains(*path));
            destinations.extend(filled.map(|folder| contents(folder)));
        }
        let only_read = || self.read.iter().filter(|path| !self.written.contains_key(*path));
        // Not those of what it writes: to remove a folder again would undo later steps' work.
        let insides = only_read().map(|path| change_to(contents(path)));
        // A command may not bear repeating, so it takes a real change to the very path that it names.
        let operands = self.in_commands.iter().flat_map(|it| [change_to(digest(it)), contents(it)]);
        let above = around(only_read().chain(&self.in_commands));
        Places {
            destinations: destinations.into_iter().collect(),
            surroundings: around(written()).collect(),
            origins: chain!(only_read().map(digest), insides, operands, above).collect(),
        }
    }
}

/// What is noted only once a step has really changed a file, or any one among a folder's contents.
fn change_to(place: u128) -> u128 {
    !place
}

pub(super) fn changes_to<'a>(
    destinations: &'a [u128],
    surroundings: &'a [u128],
) -> impl Iterator<Item = u128> {
    chain!(destinations, surroundings).copied().map(change_to)
}

/// Whatever a shell may take for one word, or for the value of an option.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let bare = text.split(|it: char| it.is_whitespace() || "'\"`<>|&;()=".contains(it));
    chain!([text], text.split(['\'', '"']), bare)
}

/// The file that a request is about.
fn subject(invocation: &Invocation) -> Option<&str> {
    let module = catalog::find(&invocation.module);
    let takes_path = module.is_some_and(|it| it.options.iter().any(|option| option == "path"));
    let mut options = ["dest", "path", "destfile"].into_iter().chain(takes_path.then_some("name"));
    options.find_map(|option| invocation.arguments.get(option)?.as_str())
}

fn around<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> impl Iterator<Item = u128> {
    let folders: BTreeSet<_> = paths.flat_map(|path| path.ancestors().skip(1)).collect();
    folders.into_iter().map(contents)
}

fn plain(path: &str) -> PathBuf {
    Path::new(path).components().filter(|part| *part != Component::CurDir).collect()
}

fn contents(folder: &Path) -> u128 {
    digest(&("contents", folder))
}
