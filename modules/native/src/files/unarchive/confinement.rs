//! Keeps what an archive names inside the folder that it is unpacked in.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use machine::paths;
use wire::module::{Result, Stop};

/// What becomes of a symlink that is in the way of a member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OldLinks {
    Replaced,
    Followed,
}

pub(super) struct Destination(PathBuf);

impl Destination {
    pub(super) fn new(folder: &Path) -> Self {
        Self(paths::real(folder))
    }

    /// Refuses a member that climbs out, or lies behind a symlink that is there and leads out.
    pub(super) fn admit<'a>(
        &self,
        members: impl IntoIterator<Item = &'a PathBuf>,
        links: OldLinks,
    ) -> Result<()> {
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
            if links == OldLinks::Replaced
                && member.file_name().is_some()
                && self.path(member).is_symlink()
            {
                replaced.insert(member);
            }
        }
        Ok(())
    }

    /// Refuses a path that lies behind one of the symlinks that the archive brings, which
    /// [`Self::admit`] cannot see yet.
    pub(super) fn refuse_detours<'a>(
        &self,
        paths: impl Iterator<Item = &'a PathBuf>,
        links: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        let place = |member: &Path| {
            Some(paths::real(&self.0.join(member.parent()?)).join(member.file_name()?))
        };
        let places: HashSet<_> = links.filter_map(|link| place(link)).collect();
        if places.is_empty() {
            return Ok(());
        }
        let folders: HashSet<_> = paths.flat_map(|path| path.ancestors().skip(1)).collect();
        let is_link = |folder: &&Path| {
            place(folder).is_some_and(|it| places.contains(&it))
                || places.contains(&paths::real(&self.0.join(folder)))
        };
        folders.into_iter().filter(is_link).min().map_or(Ok(()), |link| {
            let link = link.display();
            Err(Stop::failed(format!("The archive unpacks files through its own symlink '{link}'")))
        })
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

    use super::OldLinks::{Followed, Replaced};
    use super::{Destination, PathBuf};

    #[test]
    fn members_stay_inside() {
        let root = tempfile::tempdir().unwrap();
        let dest = root.path().join("dest");
        std::fs::create_dir_all(dest.join("real")).unwrap();
        symlink("real", dest.join("in")).unwrap();
        symlink("..", dest.join("out")).unwrap();
        let destination = Destination::new(&dest);
        for (members, links, is_admitted) in [
            (&["a/b", "./c", "in/d", "out", ""][..], Followed, true),
            (&["a/../../b"], Replaced, false),
            (&["out/a"], Replaced, false),
            (&["./", "out/a/b", "out/"], Replaced, false),
            (&["out/", "out/a/b"], Replaced, true),
            (&["out/", "out/a"], Followed, false),
        ] {
            let members: Vec<_> = members.iter().map(PathBuf::from).collect();
            assert_eq!(destination.admit(&members, links).is_ok(), is_admitted, "{members:?}");
        }
        assert!(destination.unpacked("out/dest".as_ref()).is_none());
        assert!(destination.unpacked("out/".as_ref()).unwrap().is_symlink());
    }
}
