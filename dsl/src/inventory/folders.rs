//! `group_vars` and `host_vars`.
//!
//! A file is read only when a host needs it: a run on staging must work without the vault
//! password of production.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Entity, Shared, Stage};
use crate::diagnostic::{Diagnostic, Result};
use crate::loader::FileKind;
use crate::value::Map;

/// The variables of one entity, from the weakest file to the strongest.
type Files = Result<Vec<Arc<Map>>>;

/// A folder that may hold `group_vars` and `host_vars`.
pub(super) struct Folder {
    path: PathBuf,
    stage: Stage,
    shared: Arc<Shared>,
    groups: Subfolder,
    hosts: Subfolder,
}

struct Subfolder {
    /// Absent if there is no such folder.
    path: Option<PathBuf>,
    read: Mutex<HashMap<Box<str>, Files>>,
}

impl Folder {
    pub fn new(path: &Path, stage: Stage, shared: &Arc<Shared>) -> Arc<Self> {
        let subfolder = |name| {
            let path = path.join(name);
            let kind = shared.loader.files().kind(&path).filter(|_| shared.rules.reads_folders);
            if kind == Some(FileKind::File) {
                let message = format!("Found {name} that is not a directory, skipping: {path:?}");
                shared.loader.warn(Diagnostic::new(message));
            }
            let path = (kind == Some(FileKind::Directory)).then_some(path);
            Subfolder { path, read: Mutex::default() }
        };
        let (groups, hosts) = (subfolder("group_vars"), subfolder("host_vars"));
        Arc::new(Self { path: path.into(), stage, shared: shared.clone(), groups, hosts })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn variables(&self, entity: Entity) -> Files {
        let (subfolder, name) = match entity {
            Entity::Group(name) => (&self.groups, name),
            Entity::Host(name) => (&self.hosts, name),
        };
        let mut read = subfolder.read.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(files) = read.get(name) {
            return files.clone();
        }
        let files = crate::guess::aside(|| self.read(subfolder, name, entity));
        files.iter().flatten().for_each(|file| self.shared.loader.warn_of_reserved_names(file));
        read.insert(name.into(), files.clone());
        files
    }

    fn read(&self, subfolder: &Subfolder, name: &str, entity: Entity) -> Files {
        let Shared { loader, plugins, .. } = &*self.shared;
        // A chroot is named by its path, and a name that a host made up may hold anything.
        let stays_inside = !name.starts_with('/') && !name.split('/').any(|part| part == "..");
        let folder = subfolder.path.as_ref().filter(|_| stays_inside);
        let paths = folder.map_or(Ok(Vec::new()), |folder| loader.variable_files(folder, name))?;
        let from_plugins = plugins.variables(&self.path, self.stage, entity)?;
        let from_files = paths.iter().map(|path| loader.variables(path));
        from_plugins
            .map(|variables| Ok(Arc::new(variables)))
            .into_iter()
            .chain(from_files)
            .collect()
    }
}
