//! What a task takes from everything around it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Role;
use super::keywords::{Keyword, Keywords};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::{Map, MapMerge, Text, Value, update};
use crate::yaml::Node;

/// Recursion through includes is an idiom for loops, so this is far above any plain nesting.
const MAX_INCLUDE_DEPTH: usize = 1000;
/// Imports recurse on the stack, and a file that imports itself would never end.
const MAX_IMPORT_DEPTH: usize = 64;
/// A few files that each import the next one twice stand for more tasks than memory holds.
const MAX_ENTRIES: usize = 200_000;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub keywords: Keywords,
    /// The `vars` of the enclosing blocks and imports, and of the task itself.
    pub variables: Arc<Map>,
    /// The `vars` and loop variables of the enclosing dynamic includes.
    pub(crate) include_parameters: Arc<Map>,
    pub role: Option<Arc<Role>>,
    /// The collection that holds the playbook.
    pub(crate) default_collection: Option<Text>,
    /// The roles whose imports and includes of roles led here, innermost first.
    pub(crate) includers: imbl::Vector<Arc<Role>>,
    /// Absent outside a role, and below a dynamic include.
    role_part: Option<RolePart>,
    /// How the imports and includes of tasks within this role name their files, innermost first.
    pub(crate) task_file_names: imbl::Vector<PathBuf>,
    /// The files that led here, outermost first.
    files: imbl::Vector<PathBuf>,
    /// How many imports enclose this point, since the last dynamic include.
    import_depth: usize,
    /// How many entries have been read of this playbook or dynamic include, with all its imports.
    entries_read: Arc<AtomicUsize>,
}

/// The part of a scope that was written inside its role.
#[derive(Clone, Debug)]
struct RolePart {
    keywords_before: usize,
    variables: Arc<Map>,
}

impl Scope {
    /// The scope of a play that `self` imports.
    pub(crate) fn for_play(&self) -> Self {
        Self { variables: Arc::default(), import_depth: 0, ..self.clone() }
    }

    /// The scope of a dynamic include, which is read apart from what surrounds it.
    pub(crate) fn for_include(&self) -> Self {
        Self { import_depth: 0, entries_read: Arc::default(), role_part: None, ..self.clone() }
    }

    pub(crate) fn for_role(&self, role: Role) -> Self {
        let mut keywords = self.keywords.clone();
        // A role does not search the collections of whoever called it.
        keywords.remove(Keyword::Collections);
        keywords.extend(&role.request().keywords);
        let part = RolePart { keywords_before: keywords.count(), variables: Arc::default() };
        let (role, task_file_names) = (Some(role.into()), imbl::Vector::new());
        Self { keywords, role, role_part: Some(part), task_file_names, ..self.clone() }
    }

    /// What an `import_role` or `include_role` hands down. The parameters of the role that it
    /// stands in beat its `vars`.
    pub(crate) fn for_requested_role(&self) -> Self {
        let mut scope = self.clone();
        if let Some(role) = &self.role {
            scope.includers.push_front(role.clone());
            scope.add_include_parameters(&role.request().parameters);
        }
        scope
    }

    /// Without the blocks, imports and includes around the role. The handlers of a role that this
    /// one imports take nothing from those, only from the play and from the entries of roles.
    /// Unlike in Ansible, they do stay secret and dry if those are.
    pub(crate) fn within_role(&self, mut keywords: Keywords) -> Self {
        let Some(part) = &self.role_part else { return self.clone() };
        let roles: Vec<_> = self.roles().collect();
        roles.iter().rev().for_each(|role| keywords.extend(&role.request().keywords));
        for keyword in [Keyword::NoLog, Keyword::CheckMode] {
            let written = self.keywords.all(keyword).next_back();
            if let Some(written) = written.filter(|it| it.value.to_flag() == Some(true)) {
                keywords.set(keyword, written.clone());
            }
        }
        keywords.extend(&self.keywords.after(part.keywords_before));
        let (include_parameters, includers) = Default::default();
        let variables = part.variables.clone();
        Self { keywords, variables, include_parameters, includers, ..self.clone() }
    }

    pub(crate) fn enter_import(&mut self) -> Result<()> {
        self.import_depth += 1;
        if self.import_depth > MAX_IMPORT_DEPTH {
            let message = format!("imports are nested more than {MAX_IMPORT_DEPTH} deep");
            return Err(Diagnostic::new(message).with_help("does a file or a role import itself?"));
        }
        Ok(())
    }

    pub(crate) fn enter_file(&mut self, path: &Path) -> Result<()> {
        if self.files.len() >= MAX_INCLUDE_DEPTH {
            let path = path.display();
            let message =
                format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep at '{path}'");
            return Err(Diagnostic::new(message));
        }
        self.files.push_back(path.into());
        Ok(())
    }

    /// Counts a play, a role, a block or a task that is about to be read.
    pub(crate) fn count_entry(&self, entry: &Node) -> Result<()> {
        if self.entries_read.fetch_add(1, Ordering::Relaxed) < MAX_ENTRIES {
            return Ok(());
        }
        let message =
            format!("the playbook has more than {MAX_ENTRIES} tasks, with its imports and roles");
        Err(Diagnostic::new(message).at(&entry.span))
    }

    pub(crate) fn add_variables(&mut self, variables: &Map) {
        extend(&mut self.variables, variables);
        self.role_part.iter_mut().for_each(|part| extend(&mut part.variables, variables));
    }

    pub(crate) fn add_include_parameters(&mut self, parameters: &Map) {
        extend(&mut self.include_parameters, parameters);
    }

    /// The collections in which a short name is looked for, in order: the playbook's own, except
    /// in a collection's role, and then those of the innermost keyword.
    pub fn collections(&self) -> Vec<Text> {
        let is_in_collection = self.role.as_ref().is_some_and(|role| role.collection.is_some());
        let default = self.default_collection.iter().filter(|_| !is_in_collection);
        let innermost = self.keywords.all(Keyword::Collections).next_back();
        let listed = innermost.into_iter().flat_map(|written| written.value.spread());
        default.chain(listed.filter_map(Value::as_text)).cloned().collect()
    }

    /// The role that a task is in, then the roles that brought that one in.
    pub(crate) fn roles(&self) -> impl Iterator<Item = &Role> {
        std::iter::successors(self.role.as_deref(), |role| role.parent.as_deref())
    }

    /// The folders of the roles, from the innermost, and then that of the file.
    pub(crate) fn search_path(&self) -> impl Iterator<Item = &Path> {
        self.roles().map(|role| role.path.as_path()).chain(self.folders().take(1))
    }

    /// The files that led here, outermost first.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter()
    }

    /// The folders of the files that led here, innermost first.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().rev().filter_map(|file| file.parent())
    }
}

fn extend(shared: &mut Arc<Map>, more: &Map) {
    if !more.is_empty() {
        update(Arc::make_mut(shared), more, MapMerge::Replace);
    }
}
