//! What a task takes from everything around it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Role;
use super::keywords::{Keyword, Keywords};
use crate::value::{Map, Text};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub keywords: Keywords,
    /// The `vars` of the enclosing blocks and imports, and of the task itself.
    pub variables: Arc<Map>,
    /// The `vars` and loop variables of the enclosing dynamic includes.
    pub include_parameters: Arc<Map>,
    pub role: Option<Arc<Role>>,
    /// The files that led here, outermost first.
    pub(super) files: imbl::Vector<PathBuf>,
    /// How many imports enclose this point, since the last dynamic include.
    pub(super) import_depth: usize,
}

impl Scope {
    pub(super) fn add_variables(&mut self, variables: &Map) {
        extend(&mut self.variables, variables);
    }

    pub(super) fn add_include_parameters(&mut self, parameters: &Map) {
        extend(&mut self.include_parameters, parameters);
    }

    /// The collections in which a short name is looked for, in order.
    pub fn collections(&self) -> Vec<Text> {
        let written = self.keywords.all(Keyword::Collections).rev();
        written.filter_map(|written| written.value.as_text().cloned()).collect()
    }

    /// The role that a task is in, then the roles that brought that one in.
    pub fn roles(&self) -> impl Iterator<Item = &Role> {
        std::iter::successors(self.role.as_deref(), |role| role.parent.as_deref())
    }

    /// The folders of the files that led here, innermost first.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().rev().filter_map(|file| file.parent())
    }
}

fn extend(shared: &mut Arc<Map>, more: &Map) {
    if !more.is_empty() {
        Arc::make_mut(shared).extend(more.clone());
    }
}
