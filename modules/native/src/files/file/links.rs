//! The states `link` and `hard`.

use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;
use std::{fs, io};

use machine::paths::{self, Found};
use wire::module::{Outcome, Result, Stop};

use super::{State, Task, transition};
use crate::support::attributes::Changes;

impl Task<'_> {
    pub(super) fn symlink(&self) -> Result<Outcome> {
        let (file, path) = (self.file, &self.file.path);
        let current = fs::read_link(path).ok();
        let kept = current.as_deref().filter(|_| file.follow && path.exists());
        let source = file.src.as_deref().or(kept);
        self.check_symlink(source)?;
        let mut diff = transition(self.found, State::Link);
        let changed = match (current.as_deref(), source) {
            (None, None) => return Err(Stop::failed("src is required for creating new symlinks")),
            (None, Some(_)) => true,
            (Some(old), Some(new)) if old.as_os_str() != new.as_os_str() => {
                diff.note("src", paths::text(old), paths::text(new));
                true
            }
            (Some(_), _) => false,
        };
        if let Some(source) = source.filter(|_| changed && !self.context.check_mode()) {
            place_symlink(source, path).map_err(|error| self.could_not_link(&error))?;
        }
        if !path.exists() && self.context.check_mode() {
            return Ok(self.linked(changed, source, diff, Changes::default()));
        }
        let changes = if file.follow && !path.exists() {
            self.context.warn(
                "Cannot set fs attributes on a non-existent symlink target. \
                 follow should be set to False to avoid this.",
            );
            Changes::default()
        } else {
            self.adjust(&self.followed())?
        };
        Ok(self.linked(changed, source, diff, changes))
    }

    fn check_symlink(&self, source: Option<&Path>) -> Result<()> {
        let (file, path) = (self.file, &self.file.path);
        let base =
            if self.found == Found::Directory { path } else { path.parent().unwrap_or(path) };
        if let Some(source) = source.filter(|source| !file.force && !base.join(source).exists()) {
            let message = format!(
                "src file does not exist, use 'force=yes' if you really want to create the link: {}",
                base.join(source).display()
            );
            return Err(file.refusal(message).with("src", paths::text(source)));
        }
        let (kind, shown) = (self.found.name(), path.display());
        match self.found {
            Found::Absent | Found::Link => Ok(()),
            _ if !file.force => {
                Err(file.refusal(format!("refusing to convert from {kind} to symlink for {shown}")))
            }
            Found::Directory if fs::read_dir(path).is_ok_and(|mut it| it.next().is_some()) => {
                Err(file
                    .refusal(format!("the directory {shown} is not empty, refusing to convert it")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn hard_link(&self) -> Result<Outcome> {
        let (path, source) = (&self.file.path, self.file.src.as_deref());
        let mut diff = transition(self.found, State::Hard);
        let changed = match source {
            None if self.found == Found::Hard => false,
            None => return Err(Stop::failed("src is required for creating new hardlinks")),
            Some(source) => self.needs_hard_link(source, &mut diff).map_err(|message| {
                (Stop::failed(message).with("dest", paths::text(path)))
                    .with("src", paths::text(source))
            })?,
        };
        if let Some(source) = source.filter(|_| changed && !self.context.check_mode()) {
            let follows = self.file.follow && self.found == Found::Absent;
            let source = if follows { paths::real(source) } else { source.into() };
            place(path, |name| fs::hard_link(&source, name))
                .map_err(|error| self.could_not_link(&error))?;
        }
        let linked = if self.found == Found::Link { self.followed() } else { path.clone() };
        let changes = if path.exists() { self.adjust(&linked)? } else { Changes::default() };
        Ok(self.linked(changed, source, diff, changes))
    }

    fn needs_hard_link(
        &self,
        source: &Path,
        diff: &mut Changes,
    ) -> std::result::Result<bool, &'static str> {
        let path = &self.file.path;
        let identity = |path: &Path| path.metadata().ok().map(|it| (it.dev(), it.ino()));
        let wanted = identity(source).ok_or("src does not exist")?;
        match self.found {
            Found::Absent => Ok(true),
            Found::Link => {
                let old = fs::read_link(path).unwrap_or_default();
                if old != source {
                    diff.note("src", paths::text(&old), paths::text(source));
                }
                Ok(old != source)
            }
            Found::Hard | Found::Directory if identity(path) == Some(wanted) => Ok(false),
            _ if self.file.force => Ok(true),
            Found::File => Err("Cannot link, file exists at destination"),
            _ => Err("Cannot link, different hard link exists at destination"),
        }
    }

    fn linked(
        &self,
        changed: bool,
        src: Option<&Path>,
        diff: Changes,
        changes: Changes,
    ) -> Outcome {
        Outcome::new(changed || changes.any())
            .with("dest", paths::text(&self.file.path))
            .with("src", src.map(paths::text))
            .with("diff", diff.and(changes).diff_of(&self.file.path))
    }

    fn could_not_link(&self, error: &io::Error) -> Stop {
        let doing = if self.found == Found::Absent { "linking" } else { "replacing" };
        let cause = paths::python_error(error, &self.file.path);
        self.file.refusal(format!("Error while {doing}: {cause}"))
    }
}

/// Makes `path` a symlink, in place of any file, link or empty folder.
pub(in crate::files) fn place_symlink(target: &Path, path: &Path) -> io::Result<()> {
    place(path, |name| symlink(target, name))
}

/// Links under a spare name first, so that a path that existed is never missing.
fn place(path: &Path, link: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
    let Ok(old) = path.symlink_metadata() else { return link(path) };
    let spare = paths::draft().make_in(paths::parent(path), link)?;
    if old.is_dir() {
        fs::remove_dir(path)?;
    }
    Ok(spare.persist(path)?)
}
