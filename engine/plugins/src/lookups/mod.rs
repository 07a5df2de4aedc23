//! Ansible's built-in lookups, and the filters and tests that read the controller's files.

mod commands;
mod config;
mod csvfile;
mod files;
mod first_found;
mod ini;
mod lists;
mod loops;
mod password;
mod paths;
mod request;
mod search;
mod sequence;
mod subelements;
mod template;
mod url;
mod variables;

use std::sync::Arc;

use dsl::spelling::short_name;
use dsl::template::{ErrorKind, Function, Plugin, Plugins, Renderer, Result};
use dsl::value::{Map, Value};

pub use loops::{for_action, loop_items};
pub use paths::is_in_vault;
use request::Request;
pub use search::find_file;
pub use template::TemplateFile;

type Lookup = fn(&Request) -> Result<Vec<Value>>;

const LOOKUPS: &[(&str, Lookup)] = &[
    ("cartesian", lists::cartesian),
    ("community.general.cartesian", lists::cartesian),
    ("community.general.flattened", lists::flattened),
    ("config", config::config),
    ("csvfile", csvfile::csvfile),
    ("env", variables::env),
    ("file", files::file),
    ("fileglob", files::fileglob),
    ("first_found", first_found::first_found),
    ("flattened", lists::flattened),
    ("ini", ini::ini),
    ("inventory_hostnames", variables::inventory_hostnames),
    ("lines", commands::lines),
    ("password", password::password),
    ("pipe", commands::pipe),
    ("sequence", sequence::sequence),
    ("template", template::template),
    ("unvault", files::unvault),
    ("url", url::url),
    ("varnames", variables::varnames),
    ("vars", variables::vars),
];

/// The lookups that only move the items of their terms about, and need not look into them.
const REARRANGING: &[(&str, Lookup)] = &[
    ("dict", lists::dict),
    ("indexed_items", lists::indexed_items),
    ("items", lists::items),
    ("list", lists::list),
    ("nested", lists::nested),
    ("random_choice", lists::random_choice),
    ("subelements", subelements::subelements),
    ("together", lists::together),
];

pub struct Builtin {
    /// Asked for every name that is not built in.
    others: Arc<dyn Plugins>,
}

impl Builtin {
    pub fn new(others: Arc<dyn Plugins>) -> Self {
        Self { others }
    }

    pub fn has_lookup(name: &str) -> bool {
        find_lookup(name).is_some()
    }
}

impl Plugins for Builtin {
    fn lookup(
        &self,
        name: &str,
        terms: &[Value],
        options: &Map,
        renderer: &Renderer,
    ) -> Result<Vec<Value>> {
        let others = &*self.others;
        let Some(lookup) = find_lookup(name).filter(|_| !others.replaces("lookup", name)) else {
            return others.lookup(name, terms, options, renderer);
        };
        let request = Request { name, terms, options, renderer, others };
        lookup(&request).map_err(|mut error| {
            if error.kind != ErrorKind::Undefined && renderer.release().errors_name_the_plugin {
                error.message = format!("The lookup plugin '{name}' failed: {error}");
            }
            error
        })
    }

    fn takes_missing_parts(&self, lookup: &str) -> bool {
        match Self::has_lookup(lookup) && !self.replaces("lookup", lookup) {
            true => REARRANGING.iter().any(|(name, _)| *name == short_name(lookup)),
            false => self.others.takes_missing_parts(lookup),
        }
    }

    fn filter(&self, name: &str) -> Option<Plugin<'_>> {
        find_function(paths::FILTERS, name).or_else(|| self.others.filter(name))
    }

    fn replaces(&self, kind: &str, name: &str) -> bool {
        self.others.replaces(kind, name)
    }

    fn test(&self, name: &str) -> Option<Plugin<'_>> {
        find_function(paths::TESTS, name).or_else(|| self.others.test(name))
    }
}

fn find_lookup(name: &str) -> Option<Lookup> {
    let mut all = LOOKUPS.iter().chain(REARRANGING);
    all.find(|(known, _)| *known == short_name(name)).map(|(_, lookup)| *lookup)
}

fn find_function(table: &[Function], name: &str) -> Option<Plugin<'static>> {
    Some(Box::new(table.iter().find(|function| function.name == name)?.run))
}
