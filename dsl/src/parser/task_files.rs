//! Which file `import_tasks` and `include_tasks` mean, where several have the name.

use std::path::{Path, PathBuf};

use pycompat::codec;
use pycompat::path::normalize;

use super::builder::Builder;
use super::key_value::FREE_FORM;
use crate::diagnostic::{Category, Diagnostic, Result};
use crate::model::{Origin, Scope};
use crate::value::Map;

pub(super) const FILE_OPTIONS: &[&str] = &[FREE_FORM, "file"];

#[derive(Clone, Copy)]
pub(super) enum Verb {
    Import,
    Include,
}

pub(super) struct TaskFile {
    /// As the task names it.
    pub name: PathBuf,
    pub path: PathBuf,
}

impl Builder<'_> {
    pub(super) fn find_task_file(
        &self,
        verb: Verb,
        arguments: &Map,
        scope: &Scope,
        origin: Origin,
    ) -> Result<TaskFile> {
        let name = FILE_OPTIONS
            .iter()
            .find_map(|option| arguments.get(*option).filter(|name| name.is_truthy()));
        let name =
            name.ok_or_else(|| Diagnostic::new("No file specified for the include"))?.to_string();
        let name = match name.trim() {
            home if home.starts_with('~') => self.settings().expand_path(home),
            plain => codec::to_path(plain),
        };
        let folders = self.task_folders(verb, scope, origin).into_iter();
        let mut candidates = folders.map(|folder| normalize(&folder.join(&name)));
        match candidates.find(|path| self.parser.loader.is_file(path)) {
            Some(path) => Ok(TaskFile { name, path }),
            None => Err(Diagnostic::new(format!(
                "Could not find or access '{}' on the Ansible Controller.",
                self.play.variables.folder.join(&name).display()
            ))
            .of(Category::Unreadable)),
        }
    }

    /// Where Ansible gives up, a file beside those that led here is still found.
    pub(super) fn task_folders(&self, verb: Verb, scope: &Scope, origin: Origin) -> Vec<PathBuf> {
        let mut folders = self.folders(verb, scope, origin);
        folders.extend(scope.folders().map(Path::to_path_buf));
        folders
    }

    /// The folders that Ansible tries, in its order. It goes by how the enclosing imports and
    /// includes spell their files, so the folder of the file at hand seldom comes first.
    fn folders(&self, verb: Verb, scope: &Scope, origin: Origin) -> Vec<PathBuf> {
        let playbook = &self.play.variables.folder;
        let current = &self.settings().environment().current_dir;
        let spelled = scope.task_file_names.iter().scan(PathBuf::new(), |inner, name| {
            *inner = name.parent().unwrap_or(name).join(&*inner);
            Some(inner.clone())
        });
        let Some(role) = &scope.role else {
            let around =
                |folder: PathBuf| [playbook.join(&folder), current.join(&folder), playbook.clone()];
            return spelled.flat_map(around).chain([playbook.clone()]).collect();
        };
        let section = if origin == Origin::Handlers { "handlers" } else { "tasks" };
        let mut bases: Vec<_> = spelled.map(|it| role.path.join(section).join(it)).collect();
        match verb {
            Verb::Include => bases.insert(0, role.path.clone()),
            Verb::Import => bases.push(role.path.clone()),
        }
        let around = |base: PathBuf| {
            let (own, tasks) = (base.join(section), base.join("tasks"));
            [own, tasks, current.join(section), base, playbook.join(section), playbook.clone()]
        };
        bases.into_iter().flat_map(around).collect()
    }
}
