//! `remote_src`: the source is on the host.

use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::Access;
use walkdir::WalkDir;

use super::{Copy, install, require_parent, summary, verify};
use crate::context::Context;
use crate::module::{OrFail, Outcome, Result, Stop};
use crate::native::files::file::place_symlink;
use crate::support::attributes::Attributes;
use crate::support::checksum::{Algorithm, Sums};
use crate::support::mode::{Mode, PERMISSIONS};
use crate::support::paths;
use crate::support::replace::Writing;

impl Copy {
    pub(super) fn copy_on_host(&self, context: &Context, source: &Path) -> Result<Outcome> {
        let metadata = inspect(source)?;
        let dest = self.destination_of(source);
        let folder = if paths::ends_with_slash(&dest) { &dest } else { paths::parent(&dest) };
        let needs_folder = paths::ends_with_slash(&self.dest) && !folder.exists();
        let mut outcome = if needs_folder && context.check_mode() {
            let folder = paths::text(folder);
            let message =
                format!("dest directory {} would be created", folder.trim_end_matches('/'));
            Outcome::new(true).with("msg", message)
        } else if dest.exists() && !self.force {
            Outcome::new(false).with("msg", "file already exists").with("dest", paths::text(&dest))
        } else {
            if needs_folder {
                self.create_folders(context, folder)?;
            }
            require_parent(&dest)?;
            let writing = self.writing_for(Some(metadata.mode() & PERMISSIONS));
            match metadata.is_dir() {
                true => self.copy_tree(context, &writing, source, &dest)?,
                false => self.copy_file(context, writing, source, &metadata, &dest)?,
            }
        };
        outcome.changed |= needs_folder;
        Ok(outcome.with("src", paths::text(source)))
    }

    fn destination_of(&self, source: &Path) -> PathBuf {
        let source = paths::text(source);
        let name = self._original_basename.as_deref().unwrap_or(pycompat::path::split(&source).1);
        let is_folder = paths::ends_with_slash(&self.dest) || self.dest.is_dir();
        self.followed(if is_folder { self.dest.join(name) } else { self.dest.clone() })
    }

    fn copy_file(
        &self,
        context: &Context,
        mut writing: Writing,
        source: &Path,
        metadata: &Metadata,
        dest: &Path,
    ) -> Result<Outcome> {
        let doing = || format!("Could not read {}", source.display());
        let sums = File::open(source).and_then(Sums::of).or_fail(doing)?;
        if let Some(expected) = self.checksum.as_ref().filter(|sum| !sum.is_empty()) {
            verify(&sums.sha1, expected)?;
        }
        if !dest.is_symlink() && paths::holds(dest, metadata.len(), &sums.sha1) {
            return Ok(summary(writing.attributes.apply(context, dest)?.any(), dest, Some(&sums)));
        } else if context.check_mode() {
            return Ok(summary(true, dest, Some(&sums)));
        }
        if self.remote_src && dest.is_file() {
            take_over(&mut writing.attributes, metadata)?;
        }
        install(context, &writing, dest, File::open(source).or_fail(doing)?, &sums.sha1)
    }

    /// Only the top takes `mode`. All below it has its source's, and the task's owner and group.
    fn copy_tree(
        &self,
        context: &Context,
        writing: &Writing,
        source: &Path,
        dest: &Path,
    ) -> Result<Outcome> {
        let is_new = dest == self.dest && !dest.exists() && !paths::ends_with_slash(source);
        let top = dest.join(source.file_name().filter(|_| is_new).unwrap_or_default());
        if paths::real(&top).starts_with(paths::real(source))
            && paths::real(&top) != paths::real(source)
        {
            return Err(Stop::failed(format!("Cannot copy {} into itself", source.display())));
        }
        let Attributes { owner, group, .. } = writing.attributes.clone();
        let ownership = Attributes { owner, group, ..Attributes::default() };
        let mut changed = false;
        for entry in WalkDir::new(source).follow_links(self.local_follow == Some(true)) {
            let entry = entry.or_fail(|| format!("Could not read {}", source.display()))?;
            let is_followed = entry.depth() == 0 || self.local_follow == Some(true);
            let metadata =
                if is_followed { entry.path().metadata() } else { entry.path().symlink_metadata() };
            let metadata =
                metadata.or_fail(|| format!("Could not read {}", entry.path().display()))?;
            let target = top.join(entry.path().strip_prefix(source).unwrap_or(entry.path()));
            changed |= mirror(context, entry.path(), &metadata, &target)?;
            changed |= ownership.apply(context, &target)?.any();
        }
        Ok(summary(changed | writing.attributes.apply(context, dest)?.any(), dest, None))
    }
}

fn inspect(source: &Path) -> Result<Metadata> {
    let shown = source.display();
    Err(Stop::failed(match source.metadata() {
        Err(_) => format!("Source {shown} not found"),
        Ok(_) if !paths::may(source, Access::READ_OK) => format!("Source {shown} not readable"),
        Ok(metadata) if metadata.is_file() || metadata.is_dir() => return Ok(metadata),
        Ok(_) => format!("Cannot copy invalid source '{shown}': not a file"),
    }))
}

/// A file that is copied over another keeps nothing of it: it is this user's, with its source's mode.
fn take_over(attributes: &mut Attributes, source: &Metadata) -> Result<()> {
    let asked = attributes.mode.as_ref().map(Mode::parse).transpose()?;
    let bits = asked.map_or(source.mode() & PERMISSIONS, |mode| mode.applied_to(source.mode()));
    attributes.mode = Some(bits.into());
    attributes.owner.get_or_insert_with(|| rustix::process::geteuid().as_raw().to_string());
    attributes.group.get_or_insert_with(|| rustix::process::getegid().as_raw().to_string());
    Ok(())
}

/// Makes `target` what `source` is, and says whether it differed.
fn mirror(context: &Context, source: &Path, metadata: &Metadata, target: &Path) -> Result<bool> {
    let doing = || format!("Could not copy {} to {}", source.display(), target.display());
    let link = metadata.is_symlink().then(|| fs::read_link(source)).transpose().or_fail(doing)?;
    let is_same = match &link {
        Some(link) => fs::read_link(target).is_ok_and(|old| old == *link),
        None if metadata.is_dir() => target.is_dir(),
        None if metadata.is_file() => {
            let sha1 = Algorithm::Sha1.of_file(source).or_fail(doing)?;
            paths::holds(target, metadata.len(), &sha1)
        }
        None => return Err(Stop::failed(format!("{}: not a file", doing()))),
    };
    if is_same || context.check_mode() {
        return Ok(!is_same);
    }
    let attributes = Attributes::with_mode(metadata.mode() & PERMISSIONS);
    if let Some(link) = link {
        place_symlink(&link, target).or_fail(doing)?;
    } else if metadata.is_dir() {
        fs::create_dir_all(target).or_fail(doing)?;
        // Its owner must be able to fill it.
        Attributes::with_mode(metadata.mode() & PERMISSIONS | 0o700).apply(context, target)?;
    } else {
        let content = File::open(source).or_fail(doing)?;
        Writing { attributes, ..Writing::default() }.replace(context, target, content)?;
    }
    Ok(true)
}
