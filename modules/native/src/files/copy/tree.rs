//! `remote_src` with a folder: merges one tree on the host into another.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use machine::checksum::Algorithm;
use machine::{PERMISSIONS, inheritance, paths};
use rustix::fs::OFlags;
use walkdir::WalkDir;
use wire::module::{OrFail, Outcome, Result, Stop};

use super::on_host::would_widen;
use super::{Copy, summary};
use crate::context::Context;
use crate::files::file::place_symlink;
use crate::support::attributes::Attributes;
use crate::support::replace::Writing;

/// One entry of the source, and its place in the destination.
struct Entry {
    source: PathBuf,
    metadata: Metadata,
    target: PathBuf,
}

impl Copy {
    /// Only the top takes a mode from the task. All below it, old or new, takes its owner and group.
    pub(super) fn copy_tree(
        &self,
        context: &Context,
        mut attributes: Attributes,
        source: &Path,
        dest: &Path,
    ) -> Result<Outcome> {
        let is_contents = paths::ends_with_slash(source) || paths::text(source).ends_with("/.");
        let is_new = dest == self.dest && !dest.exists() && !is_contents;
        let top = dest.join(source.file_name().filter(|_| is_new).unwrap_or_default());
        if paths::real(&top).starts_with(paths::real(source))
            && paths::real(&top) != paths::real(source)
        {
            return Err(Stop::failed(format!("Cannot copy {} into itself", source.display())));
        }
        let entries = self
            .entries(source, &top)
            .or_fail(|| format!("Could not read {}", source.display()))?;
        if !context.check_mode() {
            attributes.resolve()?;
            if is_new {
                fs::create_dir(dest).or_fail(|| format!("Could not create {}", dest.display()))?;
            }
        }
        let mut changed = merge(context, &entries)?;
        let Attributes { owner, group, .. } = attributes.clone();
        let ownership = Attributes { owner, group, ..Attributes::default() };
        for entry in WalkDir::new(&top).into_iter().take_while(|_| !ownership.is_empty()).flatten()
        {
            changed |= ownership.apply(context, entry.path())?.any();
        }
        // With both, `mode` is meant for files, and may well shut everyone out of a folder.
        attributes.mode = self.directory_mode.clone().or(attributes.mode);
        Ok(summary(changed | attributes.apply(context, dest)?.any(), dest, None))
    }

    /// A folder comes before what it holds.
    fn entries(&self, source: &Path, top: &Path) -> io::Result<Vec<Entry>> {
        let follows = self.local_follow == Some(true);
        let mut entries = Vec::new();
        for entry in WalkDir::new(source).follow_links(follows) {
            let path = entry?.path().to_owned();
            let metadata =
                if follows || path == source { path.metadata() } else { path.symlink_metadata() }?;
            let target = top.join(path.strip_prefix(source).unwrap_or(&path));
            entries.push(Entry { source: path, metadata, target });
        }
        Ok(entries)
    }
}

/// Says whether anything differed.
fn merge(context: &Context, entries: &[Entry]) -> Result<bool> {
    let (mut changed, mut created) = (false, Vec::<&Entry>::new());
    // The outermost new folder around the entry at hand.
    let mut new_tree: Option<&Path> = None;
    for entry in entries {
        let Entry { metadata, target, .. } = entry;
        if entry.is_in_place().or_fail(|| entry.doing())? {
            continue;
        }
        changed = true;
        new_tree = new_tree.filter(|folder| target.starts_with(folder));
        if context.check_mode() {
            break;
        } else if metadata.is_symlink() {
            let link = fs::read_link(&entry.source);
            link.and_then(|link| place_symlink(&link, target)).or_fail(|| entry.doing())?;
        } else if metadata.is_dir() {
            let fillable = metadata.mode() & 0o777 | 0o700;
            DirBuilder::new().mode(fillable).create(target).or_fail(|| entry.doing())?;
            new_tree.get_or_insert(target);
            created.push(entry);
        } else if target.is_file() {
            entry.replace_file(context)?;
        } else {
            entry.create_file(new_tree.is_some()).or_fail(|| entry.doing())?;
        }
    }
    // Filling a folder moves its time, and its mode or default ACL would bear on what goes in.
    for folder in created.into_iter().rev() {
        folder.finish_folder().or_fail(|| folder.doing())?;
    }
    Ok(changed)
}

impl Entry {
    fn doing(&self) -> String {
        format!("Could not copy {} to {}", self.source.display(), self.target.display())
    }

    fn is_in_place(&self) -> io::Result<bool> {
        let Self { source, metadata, target } = self;
        Ok(match metadata.file_type() {
            kind if kind.is_symlink() => fs::read_link(target).ok() == Some(fs::read_link(source)?),
            kind if kind.is_dir() => target.is_dir(),
            kind if kind.is_file() => {
                paths::holds(target, paths::length(metadata), &Algorithm::Sha1.of_file(source)?)
            }
            _ => return Err(io::Error::other("not a file")),
        })
    }

    fn replace_file(&self, context: &Context) -> Result<()> {
        let attributes = match would_widen(&self.target, &self.metadata) {
            true => Attributes::default(),
            false => Attributes::with_mode(self.metadata.mode() & PERMISSIONS),
        };
        let content = File::open(&self.source).or_fail(|| self.doing())?;
        Writing { attributes, ..Writing::default() }.replace(context, &self.target, content)?;
        let new = File::open(&self.target);
        new.and_then(|new| inheritance::drop_capabilities(&new)).or_fail(|| self.doing())
    }

    /// As in Ansible, times and extended attributes come along only with a whole folder.
    fn create_file(&self, is_in_new_tree: bool) -> io::Result<()> {
        let mut copy = paths::draft().tempfile_in(paths::parent(&self.target))?;
        io::copy(&mut File::open(&self.source)?, copy.as_file_mut())?;
        if is_in_new_tree {
            inheritance::resemble(&self.source, &self.metadata, copy.as_file())?;
        }
        inheritance::set_mode(copy.as_file(), self.metadata.mode())?;
        Ok(copy.persist(&self.target).map(drop)?)
    }

    fn finish_folder(&self) -> io::Result<()> {
        let path: PathBuf = self.target.components().collect();
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let folder = File::from(rustix::fs::open(path, flags, rustix::fs::Mode::empty())?);
        inheritance::resemble(&self.source, &self.metadata, &folder)?;
        inheritance::set_mode(&folder, self.metadata.mode())
    }
}
