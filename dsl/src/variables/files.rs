//! Reads the `vars_files` of a play.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use crate::diagnostic::{Diagnostic, Result};
use crate::loader::Loader;
use crate::model::{PlayVariables, Written};
use crate::template::{Error, ErrorKind, Renderer};
use crate::value::Map;

impl PlayVariables {
    /// Reads one entry of `vars_files`: a name, or a list of names of which the first found counts.
    pub(super) fn read_file(
        &self,
        entry: &Written,
        loader: &Loader,
        seen: &SeenFiles,
        renderer: impl Fn() -> Renderer,
    ) -> Result<FileEntry> {
        for name in entry.value.spread() {
            let name = match name.needs_rendering().then(|| renderer().render(name)) {
                None => name.clone(),
                Some(Ok(name)) => name,
                Some(Err(error)) if error.kind == ErrorKind::Undefined => {
                    return Ok(FileEntry::Undefined(error));
                }
                Some(Err(error)) => return Err(Diagnostic::new(error.to_string()).at(&entry.span)),
            };
            let Some(name) = name.as_str().map(|name| loader.settings().expand_path(name)) else {
                let message = format!(
                    "Invalid vars_files entry of type '{}': it must be a file name or a list of them",
                    name.type_name()
                );
                return Err(Diagnostic::new(message).at(&entry.span));
            };
            for path in [self.folder.join("vars").join(&name), self.folder.join(&name)] {
                let file = seen.read(path, loader).map_err(|mistake| mistake.at(&entry.span))?;
                if let Some(file) = file {
                    return Ok(FileEntry::Read(file));
                }
            }
        }
        Ok(FileEntry::NotFound)
    }
}

/// The files of `vars_files` as they were when a task began, so that its hosts and loop items
/// share one reading. `None` stands for a file that is not there.
#[derive(Default)]
pub(super) struct SeenFiles(Mutex<HashMap<PathBuf, Option<Arc<Map>>>>);

impl SeenFiles {
    fn read(&self, path: PathBuf, loader: &Loader) -> Result<Option<Arc<Map>>> {
        let mut seen = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(file) = seen.get(&path) {
            return Ok(file.clone());
        }
        let file = loader.is_file(&path).then(|| loader.play_variables(&path)).transpose()?;
        file.iter().for_each(|file| loader.always_warn_of_reserved_names(file));
        seen.insert(path, file.clone());
        Ok(file)
    }
}

pub(super) enum FileEntry {
    Read(Arc<Map>),
    /// The name needs a variable that is not defined.
    Undefined(Error),
    NotFound,
}
