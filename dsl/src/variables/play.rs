//! The variables that belong to a play.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::loader::Loader;
use crate::playbook::Written;
use crate::template::{ErrorKind, Renderer};
use crate::value::{Map, Text};

#[derive(Clone, Debug, Default)]
pub struct PlayVariables {
    /// The folder of the file that holds the play.
    pub folder: PathBuf,
    /// `vars`, and the answers to `vars_prompt`.
    pub own: Map,
    pub(super) files: Vec<Written>,
    /// What the play's public roles show to all of its tasks.
    pub(crate) role_defaults: Map,
    pub(crate) role_variables: Map,
    pub(crate) role_names: Vec<Text>,
    pub(crate) dependency_names: Vec<Text>,
}

impl PlayVariables {
    pub fn new(folder: &Path, own: Map, files: Vec<Written>) -> Self {
        Self { folder: folder.into(), own, files, ..Self::default() }
    }

    /// Reads one entry of `vars_files`: a name, or a list of names of which the first found counts.
    ///
    /// A name that needs an undefined variable is passed over, because facts may define it later.
    pub(super) fn read_file(
        &self,
        entry: &Written,
        loader: &Loader,
        renderer: impl Fn() -> Renderer,
    ) -> Result<FileEntry> {
        for name in entry.value.as_list().unwrap_or(std::slice::from_ref(&entry.value)) {
            let name = match name.needs_rendering().then(|| renderer().render(name)) {
                None => name.clone(),
                Some(Ok(name)) => name,
                Some(Err(error)) if error.kind == ErrorKind::Undefined => {
                    return Ok(FileEntry::NotYetKnown);
                }
                Some(Err(error)) => return Err(Diagnostic::new(error.to_string()).at(&entry.span)),
            };
            let Some(name) = name.as_str().map(expand_home) else {
                let message = format!(
                    "Invalid vars_files entry of type '{}': it must be a file name or a list of them",
                    name.type_name()
                );
                return Err(Diagnostic::new(message).at(&entry.span));
            };
            let candidates = [self.folder.join("vars").join(&name), self.folder.join(&name)];
            if let Some(path) = candidates.iter().find(|path| loader.is_file(path)) {
                return loader
                    .play_variables(path)
                    .map(FileEntry::Read)
                    .map_err(|mistake| mistake.at(&entry.span));
            }
        }
        Ok(FileEntry::NotFound)
    }
}

pub(super) enum FileEntry {
    Read(Arc<Map>),
    NotYetKnown,
    NotFound,
}

fn expand_home(name: &str) -> PathBuf {
    name.strip_prefix("~/")
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)))
        .unwrap_or_else(|| name.into())
}
