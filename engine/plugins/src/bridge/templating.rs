//! Filters, tests and lookups that are written in Python.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dsl::diagnostic::Diagnostic;
use dsl::template::{Call, Error, Outside, Plugin, Plugins, Recorder, Renderer, Result};
use dsl::value::{Map, Missing, Text, Value};
use engine_core::lock;

use super::{Access, Bridge, Request};
use crate::Kind;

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
        Recorder::reach(Outside::Process)?;
        let (terms, options) = (self.lazily(terms.to_vec()), self.lazily(options.clone()));
        let (user, request) = (Kind::Lookup.plugin(name), Request::Lookup { name, terms, options });
        crate::blocking(|| self.preload(&user, Kind::Lookup, name))?;
        Ok(self.ask_for_task(&user, request, Access::to(renderer))?.spread().to_vec())
    }

    fn takes_missing_parts(&self, _lookup: &str) -> bool {
        true
    }

    fn filter(&self, name: &str) -> Option<Plugin<'_>> {
        self.function(Kind::Filter, name)
    }

    fn test(&self, name: &str) -> Option<Plugin<'_>> {
        self.function(Kind::Test, name)
    }

    fn replaces(&self, kind: &str, name: &str) -> bool {
        let kinds = [Kind::Filter, Kind::Test, Kind::Lookup];
        let kind = kinds.into_iter().find(|known| known.section() == kind);
        let Some(kind) = kind.filter(|kind| self.collections.may_replace(*kind, name)) else {
            return false;
        };
        let own = self.collections.own_files(kind);
        let file = self.file_of(kind, name).unwrap_or_else(|cause| {
            let doubt = format!("A plugin folder may replace a built-in, which is used: {cause}");
            self.settings.warnings().push(Diagnostic::new(doubt));
            None
        });
        // Ansible resolves symbolic links in the folders that it is given.
        let real = |path: &Path| path.canonicalize().ok();
        file.and_then(|file| real(&file))
            .is_some_and(|file| own.iter().any(|it| real(it).as_ref() == Some(&file)))
    }
}

impl Bridge {
    /// True also if that cannot be told.
    pub fn may_have_lookup(&self, name: &str) -> bool {
        self.has(Kind::Lookup, name) != Ok(false)
    }

    /// If it cannot be told whether the function exists, calling it says why.
    fn function(&self, kind: Kind, name: &str) -> Option<Plugin<'_>> {
        let exists = self.has(kind, name);
        if exists == Ok(false) {
            return None;
        }
        let name = name.to_owned();
        Some(Box::new(move |call: &Call| {
            exists.clone()?;
            Recorder::reach(Outside::Process)?;
            let value = self.lazily(call.input.clone());
            let positional = self.lazily(call.positional.to_vec());
            let named = self.lazily(call.named.clone());
            let request =
                Request::Apply { kind: kind.section(), name: &name, value, positional, named };
            self.ask(&kind.plugin(&name), request, Access::to(call.renderer))
        }))
    }

    /// Since 2.19 a plugin's arguments are rendered as it reads them. Before, a missing part of
    /// one fails the request.
    fn lazily(&self, argument: impl Into<Value>) -> Value {
        let ansible = self.collections.ansible_for("a plugin");
        let release = ansible.ok().and_then(|ansible| ansible.release);
        let is_lazy = release.is_some_and(|release| release.lazy_variables);
        if is_lazy { with_failing_templates(&argument.into()) } else { argument.into() }
    }

    /// The error says what to install.
    pub fn has(&self, kind: Kind, name: &str) -> Result<bool> {
        Ok(self.file_of(kind, name)?.is_some())
    }

    /// One file may hold many filters, so only Python knows their names.
    fn file_of(&self, kind: Kind, name: &str) -> Result<Option<PathBuf>> {
        let key = (kind, name.to_owned());
        let known = || lock(&self.functions).get(&key).cloned();
        if known().is_some() || !self.collections.may_have(kind, name)? {
            return Ok(known());
        }
        let _turn = crate::blocking(|| lock(&self.finding));
        if let Some(file) = known() {
            return Ok(Some(file));
        }
        let request = Request::Find { kind: kind.section(), name };
        let file = self.ask(&kind.plugin(name), request, Access::none())?;
        let file = file.as_str().map(pycompat::codec::to_path);
        lock(&self.functions).extend(file.clone().map(|file| (key, file)));
        Ok(file)
    }
}

/// The value, with a template that fails in the same way for each part that is missing.
fn with_failing_templates(value: &Value) -> Value {
    // A cause may quote a host's words, which must not end the string that holds them.
    let quoted = |cause: &str| cause.replace(|it: char| "\"\\{}".contains(it), "'");
    let template = |expression| Text::trusted(format!("{{{{ {expression} }}}}")).into();
    match value {
        Value::List(items) => items.iter().map(with_failing_templates).collect(),
        Value::Tuple(items) => {
            Value::Tuple(Arc::new(items.iter().map(with_failing_templates).collect()))
        }
        Value::Map(map) => {
            let entries = map.iter().map(|(key, item)| (key.clone(), with_failing_templates(item)));
            entries.collect::<Map>().into()
        }
        Value::Missing(missing) => match &**missing {
            Missing::Undefined(cause) => template(format!(r#"undef("{}")"#, quoted(cause))),
            Missing::Broken(cause) => {
                template(format!(r#"undef() | ansible.builtin.mandatory("{}")"#, quoted(cause)))
            }
            Missing::Omitted => value.clone(),
        },
        _ => value.clone(),
    }
}
