//! `file`: what kind of thing is at a path, and its attributes.

mod links;
mod times;

use std::fs::{self, File as Handle};

use std::io::Read;
use std::path::{Path, PathBuf};

use machine::accounts;
use machine::paths::{self, Found};
use walkdir::WalkDir;
use wire::arguments::json;
use wire::module::{OrFail, Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use self::times::{Times, Timestamps};
use crate::context::Context;
use crate::module::Run;
use crate::support::attributes::{Attributes, Changes};

pub(super) use self::links::place_symlink;

choices! {
    pub enum State {
        Absent = "absent",
        Directory = "directory",
        File = "file",
        Hard = "hard",
        Link = "link",
        Touch = "touch",
    }
}

arguments! {
    pub struct File {
        state: Option<State>,
        path | dest | name: PathBuf,
        _original_basename: Option<String>,
        recurse: bool = false,
        force: bool = false,
        follow: bool = true,
        _diff_peek: Option<bool>,
        src: Option<PathBuf>,
        timestamps: Timestamps,
        attributes: Attributes,
    }
}

impl Run for File {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(mut self, context: &Context) -> Result<Outcome> {
        self.descend_into_folder();
        let found = Found::at(&self.path)?;
        let state = self.state.unwrap_or(match found {
            Found::Absent if self.recurse => State::Directory,
            Found::Absent | Found::File => State::File,
            Found::Directory => State::Directory,
            Found::Link => State::Link,
            Found::Hard => State::Hard,
        });
        if self.recurse && state != State::Directory {
            return Err(self.refusal("recurse option requires state to be 'directory'"));
        }
        if self.source().is_some() && !matches!(state, State::Link | State::Hard) {
            return Err(self.refusal("src option requires state to be 'link' or 'hard'"));
        }
        if self._diff_peek.is_some() {
            let outcome = Outcome::new(false).with("path", paths::text(&self.path));
            return Ok(outcome.with("appears_binary", appears_binary(&self.path)));
        }
        if state != State::Absent {
            self.warn_of_unknown_names(context);
        }
        let task = Task { times: self.timestamps.parse(state)?, file: &self, context, found };
        let mut outcome = match state {
            State::Absent => task.remove(),
            State::Directory => task.directory(),
            State::File => task.existing_file(),
            State::Hard => task.hard_link(),
            State::Link => task.symlink(),
            State::Touch => task.touch(),
        }?;
        if !context.wants_diff() && context.behaviours().diff_only_on_request {
            outcome.keys.shift_remove("diff");
        }
        Ok(outcome)
    }
}

impl File {
    fn source(&self) -> Option<&Path> {
        self.src.as_deref().filter(|source| !source.as_os_str().is_empty())
    }

    /// As with `ln`, a folder stands for the entry in it that is named like the source.
    fn descend_into_folder(&mut self) {
        let name = self._original_basename.as_deref().map(pycompat::codec::to_path);
        if let Some(name) = name.or_else(|| Some(self.source()?.file_name()?.into()))
            && !matches!(self.state, Some(State::Link | State::Absent))
            && self.path.is_dir()
        {
            self.path.push(name);
        }
    }

    fn refusal(&self, message: impl Into<String>) -> Stop {
        Stop::failed(message).with("path", paths::text(&self.path))
    }

    fn warn_of_unknown_names(&self, context: &Context) {
        let Attributes { owner, group, .. } = &self.attributes;
        let user = owner.as_ref().and_then(|name| match name.parse() {
            Ok(uid) => accounts::user_by_id(uid).is_none().then(|| format!("with uid {uid}")),
            Err(_) => accounts::user_by_name(name).is_none().then(|| name.clone()),
        });
        let group = group.as_ref().and_then(|name| match name.parse() {
            Ok(gid) => accounts::group_by_id(gid).is_none().then(|| format!("with gid {gid}")),
            Err(_) => accounts::group_by_name(name).is_none().then(|| name.clone()),
        });
        for (kind, unknown) in [("user", user), ("group", group)] {
            if let Some(name) = unknown.filter(|_| context.check_mode()) {
                context.warn(format!(
                    "failed to look up {kind} {name}. Create {kind} up to this point in real play"
                ));
            }
        }
    }
}

/// One run of the module, once the wanted state is known.
struct Task<'a> {
    file: &'a File,
    context: &'a Context<'a>,
    found: Found,
    times: Times,
}

impl Task<'_> {
    fn remove(&self) -> Result<Outcome> {
        let path = &self.file.path;
        let outcome = Outcome::new(self.found != Found::Absent).with("path", paths::text(path));
        if !outcome.changed {
            // A slash at the end hides a file from the look, and the file would stay.
            if Found::at(path.components().as_path())? != Found::Absent {
                return Err(Stop::failed(format!("{} is not a directory", path.display())));
            }
            return Ok(outcome.with("state", "absent"));
        }
        let mut diff = transition(self.found, State::Absent).diff_of(path);
        if self.found == Found::Directory && self.context.wants_diff() {
            diff.before.insert("path_content".into(), listing(path));
        }
        match self.found {
            _ if self.context.check_mode() => {}
            Found::Directory => fs::remove_dir_all(path).or_fail(|| "rmtree failed")?,
            _ => match fs::remove_file(path) {
                Err(error) if !paths::is_missing(&error) => {
                    return Err(self.file.refusal(format!("Unlinking failed: {error}")));
                }
                _ => {}
            },
        }
        Ok(outcome.with("diff", diff).with("state", "absent"))
    }

    fn touch(&self) -> Result<Outcome> {
        let path = &self.file.path;
        let created = self.found == Found::Absent;
        if created && self.context.check_mode() {
            return Ok(Outcome::new(true).with("dest", paths::text(path)));
        } else if created {
            Handle::options().create(true).append(true).open(path).map_err(|error| {
                self.file
                    .refusal(format!("Error, could not touch target: {}", paths::reason(&error)))
            })?;
        }
        let changes = self.adjust(&self.followed()).inspect_err(|_| {
            if created {
                let _ = fs::remove_file(path);
            }
        })?;
        let outcome = Outcome::new(created || changes.any()).with("dest", paths::text(path));
        Ok(outcome.with("diff", transition(self.found, State::Touch).and(changes).diff_of(path)))
    }

    fn existing_file(&self) -> Result<Outcome> {
        let path = self.followed();
        let found = Found::at(&path)?;
        if !matches!(found, Found::File | Found::Hard) {
            let message = format!("file ({}) is {}, cannot continue", path.display(), found.name());
            let failure = Stop::failed(message).with("path", paths::text(&path));
            return Err(failure.with("state", found.name()));
        }
        let changes = self.adjust(&path)?;
        let outcome = Outcome::new(changes.any()).with("path", paths::text(&path));
        Ok(outcome.with("diff", transition(found, State::File).and(changes).diff_of(&path)))
    }

    fn directory(&self) -> Result<Outcome> {
        let path = self.followed();
        let found = Found::at(&path)?;
        let refusal = |message: String| Stop::failed(message).with("path", paths::text(&path));
        let mut changes = Changes::default();
        let mut changed = found == Found::Absent;
        if found == Found::Absent
            && let Some(file) = path.ancestors().find(|it| it.is_file())
        {
            return Err(Stop::failed(format!("{} is not a directory", file.display())));
        }
        match found {
            Found::Absent if self.context.check_mode() => {}
            Found::Absent => {
                self.file.attributes.resolve().map_err(|it| it.with("path", paths::text(&path)))?;
                let created = paths::create_folders(&path).map_err(|error| {
                    let (shown, cause) = (path.display(), paths::python_error(&error, &path));
                    refusal(format!("There was an issue creating {shown} as requested: {cause}"))
                })?;
                for folder in created {
                    changes.extend(self.adjust(&folder)?);
                }
                if !path.is_dir() {
                    return Err(refusal(format!("{} is not a directory", path.display())));
                }
            }
            Found::Directory => {
                changes = self.adjust(&path)?;
                changed = changes.any() | (self.file.recurse && self.adjust_tree(&path)?);
            }
            other => {
                let kind = other.name();
                return Err(refusal(format!("{} already exists as a {kind}", path.display())));
            }
        }
        let diff = transition(found, State::Directory).and(changes).diff_of(&path);
        Ok(Outcome::new(changed).with("path", paths::text(&path)).with("diff", diff))
    }

    /// Adjusts all that is below a folder, and with `follow` all that its symlinks lead to.
    fn adjust_tree(&self, root: &Path) -> Result<bool> {
        let wanted = self.file.attributes.resolve()?;
        let adjust = |path: &Path| -> Result<bool> {
            Ok(wanted.apply(self.context, path)?.any()
                | self.times.apply(self.context, path)?.any())
        };
        let mut changed = false;
        let mut visited = vec![paths::real(root)];
        let mut pending = vec![root.to_owned()];
        while let Some(folder) = pending.pop() {
            for entry in WalkDir::new(folder).min_depth(1).max_depth(1).into_iter().flatten() {
                changed |= adjust(entry.path())?;
                pending.extend(entry.file_type().is_dir().then(|| entry.path().to_owned()));
                if !(self.file.follow && entry.path_is_symlink()) {
                    continue;
                }
                let Ok(target) = fs::canonicalize(entry.path()) else { continue };
                changed |= adjust(&target)?;
                if target.is_dir() && !visited.iter().any(|seen| target.starts_with(seen)) {
                    visited.push(target.clone());
                    pending.push(target);
                }
            }
        }
        Ok(changed)
    }

    /// The path whose attributes the task is about.
    fn followed(&self) -> PathBuf {
        let path = &self.file.path;
        if self.file.follow && path.is_symlink() { paths::real(path) } else { path.clone() }
    }

    fn adjust(&self, path: &Path) -> Result<Changes> {
        let changes = self.file.attributes.apply(self.context, path)?;
        Ok(changes.and(self.times.apply(self.context, path)?))
    }
}

fn transition(found: Found, wanted: State) -> Changes {
    let mut changes = Changes::default();
    if found.name() != wanted.to_string() {
        changes.note("state", found.name(), wanted);
    }
    changes
}

fn listing(root: &Path) -> serde_json::Value {
    let (mut directories, mut files) = (Vec::new(), Vec::new());
    for entry in WalkDir::new(root).min_depth(1).into_iter().flatten() {
        let is_folder =
            entry.file_type().is_dir() || entry.path_is_symlink() && entry.path().is_dir();
        if is_folder { &mut directories } else { &mut files }.push(paths::text(entry.path()));
    }
    json!({"directories": directories, "files": files})
}

fn appears_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = Handle::open(path).and_then(|file| file.take(8192).read_to_end(&mut start));
    start.contains(&0)
}
