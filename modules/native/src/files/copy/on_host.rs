//! `remote_src`: the source is on the host.

use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use machine::checksum::Sums;
use machine::{PERMISSIONS, inheritance, paths};
use rustix::fs::Access;
use wire::module::{OrFail, Outcome, Result, Stop};

use super::{Copy, install, require_parent, summary, usual_model, verify};
use crate::context::Context;
use crate::support::attributes::Attributes;
use crate::support::mode::Mode;
use crate::support::replace::{Model, Writing};

impl Copy {
    pub(super) fn copy_on_host(&self, context: &Context, source: &Path) -> Result<Outcome> {
        let metadata = inspect(source)?;
        let dest = self.destination_of(source)?;
        let folder = if paths::ends_with_slash(&dest) { &dest } else { paths::parent(&dest) };
        let needs_folder = paths::ends_with_slash(&self.dest) && !folder.exists();
        let mut outcome = if needs_folder && context.check_mode() {
            let folder = paths::text(folder);
            let message =
                format!("dest directory {} would be created", folder.trim_end_matches('/'));
            Outcome::new(true).with("msg", message)
        } else if self.spares(&dest) {
            Outcome::new(false).with("msg", "file already exists").with("dest", paths::text(&dest))
        } else {
            if needs_folder {
                self.create_folders(context, folder)?;
            }
            require_parent(&dest)?;
            let writing = self.writing_for(Some(metadata.mode() & PERMISSIONS));
            match metadata.is_dir() {
                true => self.copy_tree(context, writing.attributes, source, &dest)?,
                false => self.copy_file(context, writing, source, &metadata, &dest)?,
            }
        };
        outcome.changed |= needs_folder;
        Ok(outcome.with("src", paths::text(source)))
    }

    fn destination_of(&self, source: &Path) -> Result<PathBuf> {
        let source = paths::text(source);
        let name = self._original_basename.as_deref().unwrap_or(pycompat::path::split(&source).1);
        let is_folder = paths::ends_with_slash(&self.dest) || self.dest.is_dir();
        self.followed(if is_folder { self.below(name) } else { self.dest.clone() })
    }

    fn copy_file(
        &self,
        context: &Context,
        writing: Writing,
        source: &Path,
        metadata: &Metadata,
        dest: &Path,
    ) -> Result<Outcome> {
        let doing = || format!("Could not read {}", source.display());
        let sums = File::open(source).and_then(Sums::of).or_fail(doing)?;
        if let Some(expected) = self.checksum.as_ref().filter(|sum| !sum.is_empty()) {
            verify(&sums.sha1, expected)?;
        }
        if !dest.is_symlink() && paths::holds(dest, paths::length(metadata), &sums.sha1) {
            return Ok(summary(writing.attributes.apply(context, dest)?.any(), dest, Some(&sums)));
        } else if context.check_mode() {
            return Ok(summary(true, dest, Some(&sums)));
        }
        let model = match self.remote_src {
            true => choose_model(&writing.attributes, source, dest)?,
            false => usual_model(dest),
        };
        install(context, &writing, model, dest, File::open(source).or_fail(doing)?, &sums.sha1)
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

/// Whether the mode of `source` would open a private file to more readers.
pub(super) fn would_widen(old: &Path, source: &Metadata) -> bool {
    inheritance::is_private(old) && source.mode() & (libc::S_IRGRP | libc::S_IROTH) != 0
}

/// A copy takes after its source. That gives way to a private file that it replaces, unless the
/// task spells a mode out.
fn choose_model(attributes: &Attributes, source: &Path, dest: &Path) -> Result<Model> {
    let is_exact = matches!(attributes.resolve()?.mode, Some(Mode::Exact(_)));
    let metadata = inspect(source)?;
    let keeps = !is_exact && would_widen(dest, &metadata);
    Ok(if keeps { Model::PredecessorDatedAs(source.into()) } else { Model::Source(source.into()) })
}
