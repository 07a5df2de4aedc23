//! Which built-in filters, tests and lookups the user's plugin folders may replace.

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::Ordering;

use engine_core::lock;

use super::{Collections, Kind};

impl Collections {
    /// A guess from the plugins' text, which spares starting Python for nearly every name.
    pub(crate) fn may_replace(&self, kind: Kind, name: &str) -> bool {
        if self.replaces_nothing.load(Ordering::Relaxed) {
            return false;
        }
        let mut found = lock(&self.found);
        let claims = found.claims.take().unwrap_or_else(|| {
            let mut claims = HashSet::new();
            for kind in [Kind::Filter, Kind::Test, Kind::Lookup] {
                for file in found.own_files(kind, &self.settings).iter() {
                    claims.extend(names_in(kind, file).into_iter().map(|name| (kind, name)));
                }
            }
            claims
        });
        self.replaces_nothing.store(claims.is_empty(), Ordering::Relaxed);
        let name = name.strip_prefix("ansible.legacy.").unwrap_or(name);
        found.claims.insert(claims).contains(&(kind, name.into()))
    }
}

/// A lookup is named by its file, and a filter or a test by a key of a dictionary.
fn names_in(kind: Kind, file: &Path) -> Vec<String> {
    if kind == Kind::Lookup {
        return file.file_stem().map(|stem| stem.to_string_lossy().into()).into_iter().collect();
    }
    let source = std::fs::read_to_string(file).unwrap_or_default();
    let keys = source.split(':').filter_map(|before| {
        before.trim_end().strip_suffix(['"', '\''])?.rsplit(['"', '\'']).next()
    });
    keys.map(String::from).collect()
}
