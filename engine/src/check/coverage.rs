//! How much of a project a check has seen.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use dsl::loader::Loader;
use dsl::spelling::short_name;
use dsl::value::Value;

use super::Survey;
use super::findings::Spot;

/// Deeper than this, a role's `tasks` is a loop of symbolic links.
const MAX_DEPTH: usize = 8;

#[derive(Default)]
pub(super) struct Coverage {
    pub tasks: HashSet<Spot>,
    /// `import_tasks` and `import_role`, which give way to what they import.
    pub imports: usize,
    /// The includes that only a run can follow.
    pub unfollowed: BTreeSet<Spot>,
    /// The task files of the roles in use that nothing led to, each with its number of tasks.
    pub unreached: BTreeMap<PathBuf, usize>,
}

impl Coverage {
    pub fn of(surveys: &[Survey], loader: &Loader) -> Self {
        let (mut coverage, mut roles) = (Self::default(), HashSet::new());
        for survey in surveys {
            coverage.tasks.extend(survey.tasks().map(|task| Spot::of(&task.span)));
            let includes = survey.unfollowed.iter().filter_map(|id| survey.play.graph.task(*id));
            coverage.unfollowed.extend(includes.map(|task| Spot::of(&task.span)));
            roles.extend(survey.tasks().filter_map(|task| Some(&task.scope.role.as_ref()?.path)));
        }
        let seen: HashSet<_> =
            surveys.iter().flat_map(Survey::tasks).flat_map(|it| it.scope.files()).collect();
        let content = |file: &Path| loader.yaml(file).map(|it| it.to_value()).unwrap_or_default();
        coverage.imports = seen.iter().map(|file| count(&content(file), Entry::Import)).sum();
        let files =
            roles.into_iter().flat_map(|it| yaml_files(&it.join("tasks"), loader, MAX_DEPTH));
        for file in files.filter(|file| !seen.contains(file)) {
            let tasks = count(&content(&file), Entry::Task);
            coverage.unreached.extend((tasks > 0).then_some((file, tasks)));
        }
        coverage
    }
}

fn yaml_files(folder: &Path, loader: &Loader, depth: usize) -> Vec<PathBuf> {
    let within = |path: PathBuf| match path.extension() {
        Some(ending) if ending == "yml" || ending == "yaml" => vec![path],
        _ if depth > 0 => yaml_files(&path, loader, depth - 1),
        _ => Vec::new(),
    };
    loader.files().list(folder).unwrap_or_default().into_iter().flat_map(within).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Task,
    Import,
}

/// In a list of plays or tasks, and in all the lists of tasks within.
fn count(list: &Value, wanted: Entry) -> usize {
    const LISTS: [&str; 7] =
        ["block", "rescue", "always", "pre_tasks", "tasks", "post_tasks", "handlers"];
    let in_entry = |entry: &Value| {
        let mut keys =
            entry.as_map().into_iter().flat_map(|it| it.keys()).filter_map(Value::as_str);
        let is_import = keys.any(|key| matches!(short_name(key), "import_tasks" | "import_role"));
        match LISTS
            .iter()
            .filter_map(|it| entry.get(it))
            .map(|it| count(it, wanted))
            .reduce(|a, b| a + b)
        {
            Some(within) => within,
            None => usize::from(is_import == (wanted == Entry::Import)),
        }
    };
    list.as_list().unwrap_or_default().iter().map(in_entry).sum()
}
