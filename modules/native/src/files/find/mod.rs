//! `find`: the files that pass some tests.

mod criteria;

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use machine::checksum::Algorithm;
use machine::paths;
use wire::arguments;
use wire::module::{Object, Outcome, Property, Result, Stop};

use self::criteria::{Criteria, Tests};
use super::stat;
use crate::context::Context;
use crate::module::Run;

arguments! {
    pub struct Find {
        paths | name | path: Vec<PathBuf>,
        recurse: bool = false,
        follow: bool = false,
        depth: Option<i64>,
        limit: Option<i64>,
        get_checksum: bool = false,
        checksum_algorithm | checksum | checksum_algo: Algorithm = "sha1",
        criteria: Criteria,
    }
}

struct Search<'a> {
    options: &'a Find,
    context: &'a Context<'a>,
    tests: Tests<'a>,
    files: Vec<Object>,
    examined: usize,
    skipped: Object,
}

/// A folder that is yet to be read.
struct Folder {
    path: PathBuf,
    depth: i64,
    /// The device and inode of each folder above, by which a loop of symlinks shows.
    above: Vec<(u64, u64)>,
}

impl Run for Find {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::ReadsItsPath];

    fn run(self, context: &Context) -> Result<Outcome> {
        if let Some(limit) = self.limit.filter(|&limit| limit <= 0) {
            return Err(Stop::failed(format!("limit cannot be {limit} (use None for unlimited)")));
        }
        let tests = self.criteria.compile(context)?;
        let (files, skipped) = Default::default();
        let mut search = Search { options: &self, context, tests, files, examined: 0, skipped };
        for path in &self.paths {
            match search.walk(path) {
                Err(Stop::Failed { message, .. }) => search.skip(path, message),
                other => other?,
            }
        }
        let message = match search.skipped.is_empty() {
            false => "Not all paths examined, check warnings for details",
            true if search.is_full() => "Limit of matches reached",
            true => "All paths examined",
        };
        Ok(Outcome::new(false)
            .with("matched", search.files.len())
            .with("files", search.files)
            .with("msg", message)
            .with("examined", search.examined)
            .with("skipped_paths", search.skipped))
    }
}

impl Search<'_> {
    fn is_full(&self) -> bool {
        self.options.limit.is_some_and(|limit| self.files.len() as i64 >= limit)
    }

    fn walk(&mut self, root: &Path) -> Result<()> {
        if !root.is_dir() {
            return Err(Stop::failed(format!("'{}' is not a directory", paths::text(root))));
        }
        let mut pending = vec![Folder { path: root.into(), depth: 1, above: Vec::new() }];
        while let Some(Folder { path, depth, mut above }) = pending.pop() {
            let identity = path.metadata().map(|it| (it.dev(), it.ino())).unwrap_or_default();
            if self.is_full() || self.context.is_cancelled() || above.contains(&identity) {
                continue;
            }
            above.push(identity);
            let (files, folders) = self.list(&path);
            self.examined += files.len() + folders.len();
            if self.options.depth.is_some_and(|deepest| deepest != 0 && depth > deepest) {
                continue;
            }
            for entry in files.iter().chain(&folders) {
                self.consider(entry)?;
            }
            let Find { recurse, follow, .. } = *self.options;
            let below =
                folders.into_iter().rev().filter(|it| recurse && (follow || !it.is_symlink()));
            pending.extend(below.map(|path| Folder {
                path,
                depth: depth + 1,
                above: above.clone(),
            }));
        }
        Ok(())
    }

    /// What is not a folder, and what is or leads to one.
    fn list(&mut self, folder: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let (mut files, mut folders) = Default::default();
        let entries = fs::read_dir(folder);
        let entries =
            entries.map_err(|error| self.skip(folder, paths::python_error(&error, folder)));
        for entry in entries.into_iter().flatten().flatten() {
            let is_folder = (entry.file_type())
                .is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir());
            Vec::push(if is_folder { &mut folders } else { &mut files }, entry.path());
        }
        (files, folders)
    }

    fn consider(&mut self, path: &Path) -> Result<()> {
        if self.is_full() || !self.tests.pass_name(path)? {
            return Ok(());
        }
        match path.symlink_metadata() {
            Ok(metadata) if self.tests.pass(path, &metadata)? => self.keep(path, &metadata),
            Ok(_) => {}
            Err(error) => self.skip(path, paths::python_error(&error, path)),
        }
        Ok(())
    }

    fn keep(&mut self, path: &Path, metadata: &Metadata) {
        let mut file = stat::describe(path, metadata)
            .with("path", pycompat::path::normpath(&paths::text(path)))
            .with("pw_name", paths::user_name(metadata.uid()).unwrap_or_default())
            .with("gr_name", paths::group_name(metadata.gid()).unwrap_or_default());
        if self.options.get_checksum && metadata.is_file() {
            file.set("checksum", self.options.checksum_algorithm.of_file(path).ok());
        }
        self.files.push(file.keys);
    }

    fn skip(&mut self, path: &Path, cause: String) {
        let path = paths::text(path);
        self.context.warn(format!("Skipped '{path}' path due to this access issue: {cause}\n"));
        self.skipped.insert(path, cause.into());
    }
}
