//! Which collections and plugin folders exist, and what a name stands for. It imports no Python,
//! and reads nothing until a name makes it look.

mod installation;
mod kind;
mod replacements;
mod resolve;
mod route;
mod runtime;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use dsl::settings::{Settings, ansible};
use dsl::value::Text;
use engine_core::lock;

pub use installation::Installation;
pub use kind::Kind;
pub use route::{Bridged, Route};
use runtime::Runtime;

/// The error is for the user.
type Result<T> = std::result::Result<T, String>;

const BUILTIN: &str = "ansible.builtin";
const LEGACY: &str = "ansible.legacy";

pub struct Collections {
    settings: Arc<Settings>,
    installation: OnceLock<Result<Installation>>,
    found: Mutex<Found>,
    /// Set while no folder is known to hold a filter, a test or a lookup.
    replaces_nothing: AtomicBool,
    runtimes: Mutex<HashMap<PathBuf, Arc<Runtime>>>,
}

/// The folders added so far, and what has been worked out from them.
#[derive(Default)]
struct Found {
    folders: Vec<PathBuf>,
    module_folders: Vec<PathBuf>,
    files: HashMap<Kind, Arc<[PathBuf]>>,
    /// The names that the user's filters, tests and lookups seem to have.
    claims: Option<HashSet<(Kind, String)>>,
    routes: HashMap<(String, Vec<Text>), Route>,
}

impl Found {
    fn own_files(&mut self, kind: Kind, settings: &Settings) -> Arc<[PathBuf]> {
        let Found { folders, module_folders, files, .. } = self;
        let list = || {
            let added = folders.iter().flat_map(|own| files_below(&own.join(kind.folder()), 0));
            let given = module_folders.iter().filter(|_| kind == Kind::Module).cloned();
            let configured = given.chain(kind.configured_folders(settings));
            let all = added.chain(configured.flat_map(|folder| files_below(&folder, 2)));
            let ignored = settings.list(&ansible::MODULE_IGNORE_EXTS);
            all.filter(|file| resolve::can_hold(kind, file, &ignored)).collect()
        };
        files.entry(kind).or_insert_with(list).clone()
    }
}

impl Collections {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self {
            settings,
            installation: OnceLock::new(),
            found: Mutex::default(),
            replaces_nothing: AtomicBool::new(false),
            runtimes: Mutex::default(),
        }
    }

    /// A playbook's or a role's folder, whose `library`, plugins and `collections` now count.
    pub fn add_plugin_folder(&self, folder: &Path) {
        let mut found = lock(&self.found);
        if found.folders.iter().any(|known| known == folder) {
            return;
        }
        found.folders.push(folder.into());
        // Most roles bring nothing. Looking through all folders again for each would cost its square.
        if brings_plugins(folder) {
            (found.files, found.claims, found.routes) = Default::default();
            self.replaces_nothing.store(false, Ordering::Relaxed);
        }
    }

    /// A folder of `--module-path`. It counts if it comes before any module is looked for.
    pub fn add_module_folder(&self, folder: &Path) {
        lock(&self.found).module_folders.push(folder.into());
    }

    /// The folder of `namespace.name`.
    pub fn collection(&self, name: &str) -> Option<PathBuf> {
        let (namespace, name) = name.split_once('.')?;
        if !is_identifier(namespace) || !is_identifier(name) {
            return None;
        }
        let within = |root: &PathBuf| {
            let is_top = root.ends_with("ansible_collections");
            let top = if is_top { root.clone() } else { root.join("ansible_collections") };
            Some(top.join(namespace).join(name)).filter(|folder| folder.is_dir())
        };
        let mut roots: Vec<_> = self.folders().iter().map(|own| own.join("collections")).collect();
        roots.extend(self.settings.paths(&ansible::COLLECTIONS_PATHS));
        roots.iter().find_map(within).or_else(|| {
            let scans = self.settings.is_on(&ansible::COLLECTIONS_SCAN_SYS_PATH);
            let ansible = self.installation().ok()?;
            let scanned = ansible.import_path.iter().filter(|_| scans);
            scanned.chain([&ansible.core.join("_internal")]).find_map(within)
        })
    }

    /// The interpreter of the user's Ansible: `ansible_playbook_python`.
    pub fn python(&self) -> Option<PathBuf> {
        installation::interpreter(&self.settings).ok().flatten()
    }

    /// The modules that a short name reaches, to suggest in place of a mistyped one.
    pub fn module_names(&self) -> Vec<String> {
        let core = self.installation().map(|found| entries(&found.core.join("modules")));
        let files = [&*core.unwrap_or_default(), &*self.own_files(Kind::Module)].concat();
        let names = files.iter().filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned()));
        names.filter(|name| !name.starts_with('_')).collect()
    }

    /// An installation that the bridge can work with, or why `user` cannot run.
    pub fn ansible_for(&self, user: &str) -> Result<&Installation> {
        let usable = self.installation().and_then(Installation::supported);
        usable.map_err(|why| format!("{user} needs ansible-core, but {why}"))
    }

    pub(crate) fn folders(&self) -> Vec<PathBuf> {
        lock(&self.found).folders.clone()
    }

    pub(crate) fn module_utils_folders(&self) -> Vec<PathBuf> {
        let added = self.folders().into_iter().map(|own| own.join("module_utils"));
        added.chain(self.settings.paths(&ansible::DEFAULT_MODULE_UTILS_PATH)).collect()
    }

    /// The files in the plugin folders of playbooks, roles and settings, best first.
    pub fn own_files(&self, kind: Kind) -> Arc<[PathBuf]> {
        lock(&self.found).own_files(kind, &self.settings)
    }

    fn installation(&self) -> Result<&Installation> {
        let found = self.installation.get_or_init(|| Installation::find(&self.settings));
        found.as_ref().map_err(Clone::clone)
    }

    /// A collection's `runtime.yml`, if the collection is installed.
    fn runtime(&self, collection: &str) -> Result<Option<Arc<Runtime>>> {
        let path = if collection == BUILTIN {
            self.installation().ok().map(|it| it.core.join("config/ansible_builtin_runtime.yml"))
        } else {
            self.collection(collection).map(|folder| folder.join("meta/runtime.yml"))
        };
        let Some(path) = path else { return Ok(None) };
        let mut runtimes = lock(&self.runtimes);
        if !runtimes.contains_key(&path) {
            runtimes.insert(path.clone(), Arc::new(Runtime::read(&path)?));
        }
        Ok(runtimes.get(&path).cloned())
    }
}

/// Whether a playbook's or a role's folder has modules, plugins or collections of its own.
pub fn brings_plugins(folder: &Path) -> bool {
    let brings =
        |name: &str| name.ends_with("_plugins") || ["library", "collections"].contains(&name);
    entries(folder).iter().filter_map(|path| path.file_name()?.to_str()).any(brings)
}

fn is_identifier(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// Sorted. A folder that cannot be read is empty.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = listed.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn files_below(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let (folders, mut files): (Vec<_>, Vec<_>) =
        entries(folder).into_iter().partition(|path| path.is_dir());
    if let Some(depth) = depth.checked_sub(1) {
        files.extend(folders.iter().flat_map(|folder| files_below(folder, depth)));
    }
    files
}
