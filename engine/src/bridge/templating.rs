//! Filters, tests and lookups that are written in Python.

use dsl::template::{Call, Error, Plugin, Plugins, Renderer, Result};
use dsl::value::{Map, Value};

use super::conversation::Access;
use super::pool::Request;
use super::{Bridge, Kind, lock};

impl Plugins for Bridge {
    fn lookup(
        &self,
        name: &str,
        terms: &[Value],
        options: &Map,
        renderer: &Renderer,
    ) -> Result<Vec<Value>> {
        if !self.has(Kind::Lookup, name)? {
            return Err(Error::unknown_lookup(name));
        }
        let found = self.ask(Request {
            user: user(Kind::Lookup, name),
            verb: "lookup",
            arguments: vec![name.into(), terms.to_vec().into(), options.clone().into()],
            access: Access::to(renderer),
        })?;
        Ok(found.as_list().map_or_else(|| vec![found.clone()], <[Value]>::to_vec))
    }

    fn filter(&self, name: &str) -> Option<Plugin<'_>> {
        self.function(Kind::Filter, name)
    }

    fn test(&self, name: &str) -> Option<Plugin<'_>> {
        self.function(Kind::Test, name)
    }
}

impl Bridge {
    /// If it cannot be told whether the function exists, calling it says why.
    fn function(&self, kind: Kind, name: &str) -> Option<Plugin<'_>> {
        let exists = self.has(kind, name);
        if exists == Ok(false) {
            return None;
        }
        let name = name.to_owned();
        Some(Box::new(move |call: &Call| {
            exists.clone()?;
            let (positional, named) = (call.positional.to_vec().into(), call.named.clone().into());
            let (section, input) = (kind.section().into(), call.input.clone());
            self.ask(Request {
                user: user(kind, &name),
                verb: "apply",
                arguments: vec![section, name.as_str().into(), input, positional, named],
                access: Access::to(call.renderer),
            })
        }))
    }

    /// One file may hold many filters, so only Python knows their names.
    fn has(&self, kind: Kind, name: &str) -> Result<bool> {
        let key = (kind, name.to_owned());
        if lock(&self.functions).contains(&key) {
            return Ok(true);
        }
        let exists = self.collections.may_have(kind, name)?
            && self
                .ask(Request {
                    user: user(kind, name),
                    verb: "exists",
                    arguments: vec![kind.section().into(), name.into()],
                    access: Access::none(),
                })?
                .is_truthy();
        if exists {
            lock(&self.functions).insert(key);
        }
        Ok(exists)
    }
}

fn user(kind: Kind, name: &str) -> String {
    format!("the {} plugin '{name}'", kind.section())
}
