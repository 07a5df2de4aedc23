//! Ansible's built-in lookups, and the filters and tests that read the controller's files.

mod search;
mod template;

use std::sync::Arc;

use dsl::template::{Plugin, Plugins, Renderer, Result};
use dsl::value::{Map, Value};

pub use search::find_file;
pub use template::TemplateFile;

pub struct Builtin {
    /// Asked for every name that is not built in.
    others: Arc<dyn Plugins>,
}

impl Builtin {
    pub fn new(others: Arc<dyn Plugins>) -> Self {
        Self { others }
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
        match name {
            "list" => Ok(terms.to_vec()),
            _ => self.others.lookup(name, terms, options, renderer),
        }
    }

    fn filter(&self, name: &str) -> Option<Plugin<'_>> {
        self.others.filter(name)
    }

    fn test(&self, name: &str) -> Option<Plugin<'_>> {
        self.others.test(name)
    }
}
