//! What the controller's process was started with.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pycompat::codec::to_path;
use pycompat::path::{expandvars, normalize};

#[derive(Clone, Debug)]
pub struct Environment {
    pub variables: HashMap<String, String>,
    pub current_dir: PathBuf,
    /// The home folder of a user, or of the current user for an empty name.
    pub home_of: fn(&str) -> Option<PathBuf>,
}

impl Default for Environment {
    fn default() -> Self {
        Self { variables: HashMap::new(), current_dir: "/".into(), home_of: |_| None }
    }
}

impl Environment {
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// Expands `$NAME`, `${NAME}`, `~` and `~user`. What is not known stays as it is written.
    pub fn expand_path(&self, path: &str) -> PathBuf {
        let path = expandvars(path, |name| self.variables.get(name).cloned());
        let Some(rest) = path.strip_prefix('~') else { return to_path(&path) };
        let (user, below) = rest.split_once('/').unwrap_or((rest, ""));
        let own_home = self.variable("HOME").filter(|_| user.is_empty()).map(to_path);
        match own_home.or_else(|| (self.home_of)(user)) {
            Some(home) if rest == user => home,
            Some(home) => home.join(to_path(below.trim_start_matches('/'))),
            None => to_path(&path),
        }
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        normalize(&self.current_dir.join(path))
    }
}
