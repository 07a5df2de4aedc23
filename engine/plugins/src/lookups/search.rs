//! Where Ansible looks for a file that a task names by a relative path.

use std::path::{Path, PathBuf};

use dsl::template::{Recorder, Renderer};
use itertools::Itertools;
use pycompat::codec::to_path;
use pycompat::path::normalize;

/// The first file or folder that `name` stands for, or else every place that was tried.
/// `subfolder` is `files`, `templates` or `vars`, or empty for none.
pub fn find_file(
    renderer: &Renderer,
    subfolder: &str,
    name: &str,
) -> Result<PathBuf, Vec<PathBuf>> {
    let candidates = if name.is_empty() {
        Vec::new()
    } else if name.starts_with(['/', '~']) {
        let settings = renderer.settings();
        vec![settings.environment().absolute(&settings.expand_path(name))]
    } else {
        let folders = search_path(renderer);
        let name = to_path(name);
        folders.iter().flat_map(|folder| places_in(folder, subfolder, &name)).unique().collect()
    };
    let mut tried = candidates.iter().inspect(|path| Recorder::note_file(path));
    let found = tried.find(|path| renderer.loader().files().kind(path).is_some());
    found.cloned().ok_or(candidates)
}

/// The folders of the roles and the task file, then that of the playbook.
pub(super) fn search_path(renderer: &Renderer) -> Vec<PathBuf> {
    let listed = renderer.variable("ansible_search_path").ok().flatten().unwrap_or_default();
    let listed = listed.as_list().unwrap_or_default().iter().filter_map(|folder| folder.as_str());
    let folders = listed.map(|folder| normalize(&to_path(folder)));
    folders.chain([playbook_dir(renderer)]).unique().collect()
}

/// Without a playbook, it is the current folder.
pub(super) fn playbook_dir(renderer: &Renderer) -> PathBuf {
    let folder = renderer.variable("playbook_dir").ok().flatten().unwrap_or_default();
    renderer.settings().environment().absolute(&to_path(folder.as_str().unwrap_or(".")))
}

/// A file in a subfolder of a role's `tasks` also sees what lies in `tasks` itself.
fn places_in(folder: &Path, subfolder: &str, name: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let tasks = folder.parent().filter(|parent| parent.ends_with("tasks"));
    let own = [folder.join(subfolder).join(name), folder.join(name)];
    own.into_iter().chain(tasks.map(|tasks| tasks.join(name)))
}
