//! What a folder on the controller holds, for a recursive `copy`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use dsl::loader::unreadable;
use dsl::template::Recorder;
use engine_core::Result;
use machine::paths;

/// Each entry has the name that it is to have below `dest`.
#[derive(Default)]
pub(super) struct Tree {
    pub files: Vec<(String, PathBuf)>,
    pub folders: Vec<String>,
    /// Symlinks that stay symlinks, with their targets.
    pub links: Vec<(String, String)>,
}

struct Walk {
    tree: Tree,
    follows_links: bool,
    /// The real paths of the folders that lead here. A link to one of them cannot be followed.
    above: Vec<PathBuf>,
}

impl Tree {
    pub(super) fn read(folder: &Path, name: &Path, follows_links: bool) -> Result<Self> {
        Recorder::note_file(folder);
        let mut walk = Walk { tree: Self::default(), follows_links, above: Vec::new() };
        walk.enter(folder, name).map_err(|error| unreadable(folder, &error))?;
        Ok(walk.tree)
    }
}

impl Walk {
    fn enter(&mut self, folder: &Path, name: &Path) -> io::Result<()> {
        let mut entries: Vec<_> = fs::read_dir(folder)?.collect::<io::Result<_>>()?;
        entries.sort_by_cached_key(|entry| (entry.path().is_dir(), entry.file_name()));
        self.above.push(fs::canonicalize(folder)?);
        for entry in entries {
            self.add(entry.path(), &name.join(entry.file_name()))?;
        }
        self.above.pop();
        Ok(())
    }

    fn add(&mut self, path: PathBuf, name: &Path) -> io::Result<()> {
        Recorder::note_file(&path);
        let leads_on = || fs::canonicalize(&path).is_ok_and(|target| !self.above.contains(&target));
        if path.is_symlink() && !(self.follows_links && leads_on()) {
            self.tree.links.push((paths::text(name), paths::text(&fs::read_link(&path)?)));
        } else if path.is_dir() {
            self.tree.folders.push(paths::text(name));
            self.enter(&path, name)?;
        } else if path.is_file() {
            self.tree.files.push((paths::text(name), path));
        } else {
            return Err(io::Error::other(format!("{} is not a file", path.display())));
        }
        Ok(())
    }
}
