//! The files and roles that an include may bring.

use std::path::{Path, PathBuf};

use dsl::loader::Loader;
use dsl::model::{Action, IncludeKind, Keyword, Play};
use dsl::parser::key_value::FREE_FORM;
use dsl::parser::{IncludeRequest, Parser};
use dsl::value::{Map, Value};
use itertools::Itertools;
use pycompat::codec::to_path;
use pycompat::glob::glob;
use pycompat::path::normalize;

use super::outlook::{Footing, Outlook};
use super::spellings::{self, ANYTHING};

/// The options of an include that say which tasks it brings.
const FILE: [&str; 2] = [FREE_FORM, "file"];
const ROLE: [&str; 2] = ["name", "role"];
const ENTRY: &str = "tasks_from";

pub struct Choice {
    pub request: IncludeRequest,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// A run that gets there asks for it, so it must exist.
    Sure,
    Guess,
}

pub fn of_include(outlook: &Outlook, parser: &Parser, play: &mut Play) -> Vec<Choice> {
    let arguments = &outlook.task.arguments;
    if !arguments.templated.is_empty() {
        return Vec::new();
    }
    let passes = outlook.passes().unwrap_or_else(|| vec![outlook.clone()]);
    passes.iter().flat_map(|outlook| Chooser { outlook, parser, play }.choices()).collect()
}

/// What a name may be in a run. `matches` gives the names that exist for a pattern.
pub fn names(
    outlook: &Outlook,
    written: &Value,
    mut matches: impl FnMut(&str) -> Vec<String>,
) -> Vec<(Value, Certainty)> {
    let rendered = outlook.render(written);
    let is_conditional = outlook.task.keywords().has(Keyword::When);
    match rendered {
        // The condition may be there for the very values that name no file.
        Some((name, Footing::Settled)) if is_conditional => vec![(name, Certainty::Guess)],
        Some((name, Footing::Layout | Footing::Settled)) => vec![(name, Certainty::Sure)],
        _ => {
            let patterns = spellings::of(written, outlook);
            let found = patterns.iter().flat_map(|pattern| matches(pattern)).map(Value::from);
            let all = rendered.map(|(name, _)| name).into_iter().chain(found);
            all.unique().map(|name| (name, Certainty::Guess)).collect()
        }
    }
}

/// The matches in the first of these folders that has any.
pub fn first_matches(
    pattern: &str,
    folders: &[PathBuf],
    fits: impl Fn(&Path) -> bool,
) -> Vec<String> {
    let within = |folder: &PathBuf| {
        let found = glob(pattern, folder).into_iter();
        found.filter(|name| fits(&normalize(&folder.join(to_path(name))))).sorted().collect_vec()
    };
    folders.iter().unique().map(within).find(|found| !found.is_empty()).unwrap_or_default()
}

struct Chooser<'a> {
    outlook: &'a Outlook<'a>,
    parser: &'a Parser,
    play: &'a mut Play,
}

impl Chooser<'_> {
    fn choices(&mut self) -> Vec<Choice> {
        let task = self.outlook.task;
        let is_role = matches!(&task.action, Action::Include(it) if it.kind == IncludeKind::Role);
        let options = if is_role { ROLE } else { FILE };
        let named = &task.arguments.named;
        let Some((option, written)) = options.iter().find_map(|it| named.get_key_value(*it)) else {
            return vec![self.choice(named.clone(), Certainty::Sure)];
        };
        let outlook = self.outlook;
        let names =
            names(outlook, written, |it| if is_role { self.roles(it) } else { self.files(it) });
        let mut choices = Vec::new();
        for (name, certainty) in names {
            let mut arguments = self.other_arguments();
            arguments.insert(option.clone(), name.clone());
            let Some(entry) = named.get(ENTRY) else {
                choices.push(self.choice(arguments, certainty));
                continue;
            };
            for (entry, of_entry) in self::names(outlook, entry, |it| self.entries(&name, it)) {
                let mut arguments = arguments.clone();
                arguments.extend((!entry.is_omitted()).then(|| (ENTRY.into(), entry)));
                choices.push(self.choice(arguments, certainty.max(of_entry)));
            }
        }
        choices
    }

    fn choice(&self, arguments: Map, certainty: Certainty) -> Choice {
        Choice {
            request: IncludeRequest { arguments, loop_variables: self.outlook.item.clone() },
            certainty,
        }
    }

    /// One that cannot be worked out keeps its default.
    fn other_arguments(&self) -> Map {
        let is_other =
            |name: &Value| ![ENTRY, "apply"].contains(&name.as_str().unwrap_or_default());
        let others = self.outlook.task.arguments.named.iter().filter(|(name, _)| is_other(name));
        let settled = |(name, written): (&Value, _)| {
            let (value, footing) = self.outlook.render(written)?;
            (footing != Footing::Open && !value.is_omitted()).then(|| (name.clone(), value))
        };
        others.filter_map(settled).collect()
    }

    fn folders(&mut self) -> Vec<PathBuf> {
        self.parser.include_folders(self.play, self.outlook.world, self.outlook.task)
    }

    fn files(&mut self, pattern: &str) -> Vec<String> {
        let (task, folders) = (self.outlook.task, self.folders());
        // Beside a playbook, `*.yml` also matches all kinds of files that hold no tasks.
        let is_telling = !pattern.starts_with(&format!("{ANYTHING}."));
        let is_in_role =
            |path: &Path| task.scope.role.as_ref().is_some_and(|it| path.starts_with(&it.path));
        first_matches(pattern, &folders, |path| {
            path != task.span.source.path
                && holds_tasks(&self.parser.loader, path).unwrap_or(is_telling || is_in_role(path))
        })
    }

    fn roles(&mut self, pattern: &str) -> Vec<String> {
        first_matches(pattern, &self.folders(), |path| path.join("tasks").is_dir())
    }

    fn entries(&mut self, role: &Value, pattern: &str) -> Vec<String> {
        let (world, task) = (self.outlook.world, self.outlook.task);
        let role = self.parser.role_folder(self.play, world, task, &role.to_text());
        let folders = Vec::from_iter(role.map(|role| role.join("tasks")));
        let fits = |path: &Path| holds_tasks(&self.parser.loader, path) != Some(false);
        let endings = ["", ".yml", ".yaml"].into_iter();
        endings.flat_map(|it| first_matches(&format!("{pattern}{it}"), &folders, fits)).collect()
    }
}

/// `None` if it is a file that cannot be read.
fn holds_tasks(loader: &Loader, path: &Path) -> Option<bool> {
    /// These mark a play, or an entry of `requirements.yml`.
    const FOREIGN: [&str; 5] =
        ["hosts", "import_playbook", "ansible.builtin.import_playbook", "src", "version"];
    let is_task = |entry: &Value| {
        entry.as_map().is_some_and(|entry| {
            entry.keys().any(|key| key.as_str() != Some("name"))
                && !FOREIGN.iter().any(|key| entry.contains_key(*key))
        })
    };
    if !loader.is_file(path) {
        return Some(false);
    }
    let content = loader.yaml(path).ok()?.to_value();
    Some(content.is_null() || content.as_list().is_some_and(|entries| entries.iter().all(is_task)))
}
