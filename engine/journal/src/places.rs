//! The files on its host that a step has worked on, so that it runs again once they are replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use dsl::value::{Map, Value};
use engine_core::trail::digest;
use wire::catalog;
use wire::invocation::Invocation;
use wire::module::Property;

/// What the requests of one go have named.
#[derive(Default)]
pub(super) struct Named {
    /// Each with whether a new request has named it.
    paths: BTreeMap<PathBuf, bool>,
    fills_folders: bool,
}

/// As digests.
#[derive(Default)]
pub(super) struct Places {
    /// The files that the step has written, and the contents of the folders that it has filled.
    pub destinations: Vec<u128>,
    /// The contents of the folders that those lie in.
    pub surroundings: Vec<u128>,
}

impl Named {
    /// Notes the file of a request. Gives whether a new request has named it, for the caller to update.
    pub fn add(&mut self, invocation: &Invocation) -> Option<&mut bool> {
        let module = catalog::find(&invocation.module);
        let takes_path = module.is_some_and(|it| it.options.iter().any(|option| option == "path"));
        let mut options =
            ["dest", "path", "destfile"].into_iter().chain(takes_path.then_some("name"));
        let path = options.find_map(|option| invocation.arguments.get(option)?.as_str())?;
        self.fills_folders |=
            module.is_some_and(|it| it.properties.contains(&Property::FillsFolder));
        Some(self.paths.entry(plain(path)).or_default())
    }

    /// A result has the whole path where a request has only named the folder.
    pub fn places(&self, result: &Map, has_changed: bool) -> Places {
        if self.paths.is_empty() {
            return Places::default();
        }
        let items = result.get("results").and_then(Value::as_list).unwrap_or_default();
        let reported = items.iter().map(|item| item.get("dest")).chain([result.get("dest")]);
        let reported: BTreeSet<_> = reported.filter_map(|it| Some(plain(it?.as_str()?))).collect();
        let paths = || self.paths.keys().chain(&reported);
        let mut destinations: BTreeSet<_> = paths().map(digest).collect();
        if self.fills_folders && has_changed {
            let filled = paths().filter(|path| reported.is_empty() || reported.contains(*path));
            destinations.extend(filled.map(|folder| contents(folder)));
        }
        let folders: BTreeSet<_> = paths().flat_map(|path| path.ancestors().skip(1)).collect();
        Places {
            destinations: destinations.into_iter().collect(),
            surroundings: folders.into_iter().map(contents).collect(),
        }
    }
}

fn plain(path: &str) -> PathBuf {
    Path::new(path).components().filter(|part| *part != Component::CurDir).collect()
}

fn contents(folder: &Path) -> u128 {
    digest(&("contents", folder))
}
