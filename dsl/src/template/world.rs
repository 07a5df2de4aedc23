//! What the caller supplies to templates: variables, lookups and further filters.

use std::sync::Arc;

use itertools::Itertools;

use super::{Call, Error, Renderer, Result};
use crate::value::{Map, Text, Value};

pub trait Variables: Send + Sync {
    /// The value as it was written. The renderer renders the parts that a template reads.
    fn get(&self, name: &str) -> Option<Value>;
    fn names(&self) -> Vec<Text>;
}

impl Variables for Map {
    fn get(&self, name: &str) -> Option<Value> {
        Map::get(self, name).cloned()
    }

    fn names(&self) -> Vec<Text> {
        self.keys().filter_map(Value::as_text).cloned().collect()
    }
}

/// A filter or a test from outside this crate. Its values are finished, but may hold missing parts.
pub type Plugin<'a> = Box<dyn Fn(&Call) -> Result<Value> + 'a>;

pub trait Plugins: Send + Sync {
    /// `name` is as the user wrote it. `wantlist` and `errors` are not among the options.
    /// A term may be missing only for `first_found`, which skips it.
    fn lookup(
        &self,
        name: &str,
        terms: &[Value],
        options: &Map,
        renderer: &Renderer,
    ) -> Result<Vec<Value>>;

    /// Whether the lookup may be given lists and maps with missing values inside, because it
    /// fails only for those that it reads.
    fn takes_missing_parts(&self, _lookup: &str) -> bool {
        false
    }

    /// Asked for a name that is not built in, without any `ansible.builtin.` in front.
    fn filter(&self, _name: &str) -> Option<Plugin<'_>> {
        None
    }

    fn test(&self, _name: &str) -> Option<Plugin<'_>> {
        None
    }

    /// Whether the user's own plugin takes the place of the built-in one that is called by this
    /// name. `kind` is `filter`, `test` or `lookup`. It is asked on every call.
    fn replaces(&self, _kind: &str, _name: &str) -> bool {
        false
    }
}

/// For templates that may not reach outside their variables.
pub struct NoPlugins;

impl Plugins for NoPlugins {
    fn lookup(&self, name: &str, _: &[Value], _: &Map, _: &Renderer) -> Result<Vec<Value>> {
        Err(Error::unknown_lookup(name))
    }
}

/// One layer of variables on top of others.
pub(super) struct Overlay {
    pub top: Map,
    pub below: Arc<dyn Variables>,
}

impl Variables for Overlay {
    fn get(&self, name: &str) -> Option<Value> {
        self.top.get(name).cloned().or_else(|| self.below.get(name))
    }

    fn names(&self) -> Vec<Text> {
        self.below.names().into_iter().chain(self.top.names()).unique().collect()
    }
}

/// Variables that are each an expression, worked out when it is read.
pub(super) struct Projections {
    pub expressions: Map,
    pub below: Renderer,
}

impl Variables for Projections {
    /// An expression sees all the others, and what its own name meant before.
    fn get(&self, name: &str) -> Option<Value> {
        let Some(written) = self.expressions.get(name) else { return self.below.written(name) };
        let Value::Str(expression) = written else { return Some(written.clone()) };
        let mut others = self.expressions.clone();
        others.shift_remove(name);
        Some(self.below.projecting(others).expression(expression).unwrap_or_else(Value::from))
    }

    fn names(&self) -> Vec<Text> {
        self.below.variable_names().into_iter().chain(self.expressions.names()).unique().collect()
    }
}
