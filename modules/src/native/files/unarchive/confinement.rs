//! Keeps what an archive names inside the folder that it is unpacked in.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use crate::module::{Result, Stop};
use crate::support::paths;

pub(super) struct Destination(PathBuf);

impl Destination {
    pub(super) fn new(folder: &Path) -> Self {
        Self(paths::real(folder))
    }

    /// Refuses a member that climbs out, or lies behind a symlink that leads out.
    ///
    /// `tar` and `unzip` make an archive's own symlinks last, so the danger is in those that an
    /// earlier archive has left.
    pub(super) fn admit(&self, members: &[PathBuf], replaces_links: bool) -> Result<()> {
        let mut cleared: HashSet<&Path> = HashSet::new();
        let mut replaced: HashSet<&Path> = HashSet::new();
        for member in members {
            let folder = member.parent().unwrap_or(member);
            let is_safe = !member.components().any(|part| part == Component::ParentDir)
                && (!cleared.insert(folder)
                    || self.holds(folder)
                    || folder
                        .ancestors()
                        .any(|above| replaced.contains(above) && self.holds_name(above)));
            if !is_safe {
                let (member, dest) = (member.display(), self.0.display());
                return Err(Stop::failed(format!(
                    "The archive's '{member}' would be unpacked outside {dest}"
                )));
            }
            if replaces_links && member.file_name().is_some() && self.path(member).is_symlink() {
                replaced.insert(member);
            }
        }
        Ok(())
    }

    /// Where a member is now, if it is there and inside.
    pub(super) fn unpacked(&self, member: &Path) -> Option<PathBuf> {
        let path = self.path(member);
        (self.holds_name(member) && path.symlink_metadata().is_ok()).then_some(path)
    }

    /// Going by components drops a final slash, with which a symlink would be followed.
    fn path(&self, member: &Path) -> PathBuf {
        self.0.join(member).components().collect()
    }

    fn holds(&self, folder: &Path) -> bool {
        paths::real(&self.0.join(folder)).starts_with(&self.0)
    }

    fn holds_name(&self, member: &Path) -> bool {
        self.holds(member.parent().unwrap_or(member))
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::{Destination, PathBuf};

    #[test]
    fn members_stay_inside() {
        let root = tempfile::tempdir().unwrap();
        let dest = root.path().join("dest");
        std::fs::create_dir_all(dest.join("real")).unwrap();
        symlink("real", dest.join("in")).unwrap();
        symlink("..", dest.join("out")).unwrap();
        let destination = Destination::new(&dest);
        for (members, replaces_links, is_admitted) in [
            (&["a/b", "./c", "in/d", "out", ""][..], false, true),
            (&["a/../../b"], true, false),
            (&["out/a"], true, false),
            (&["./", "out/a/b", "out/"], true, false),
            (&["out/", "out/a/b"], true, true),
            (&["out/", "out/a"], false, false),
        ] {
            let members: Vec<_> = members.iter().map(PathBuf::from).collect();
            assert_eq!(
                destination.admit(&members, replaces_links).is_ok(),
                is_admitted,
                "{members:?}"
            );
        }
        assert!(destination.unpacked("out/dest".as_ref()).is_none());
        assert!(destination.unpacked("out/".as_ref()).unwrap().is_symlink());
    }
}
