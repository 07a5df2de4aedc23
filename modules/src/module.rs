//! What a native module is, and how it answers.

use std::fmt::Display;

use serde::Serialize;
use serde_json::Value as Json;

use crate::arguments::{Field, Spec};
use crate::context::Context;

/// A JSON object: a module's arguments, or its result.
pub type Object = serde_json::Map<String, Json>;

pub type Result<T> = std::result::Result<T, Stop>;

/// A module's work, implemented on its `arguments!` struct.
///
/// Many modules run at once in threads of one process, so none may change the process's working
/// directory, umask or environment.
pub(crate) trait Run: Field {
    fn run(self, context: &Context) -> Result<Outcome>;
}

/// A native module, as its family's `MODULES` lists it.
#[derive(Clone, Copy, Debug)]
pub struct Module {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// Where Ansible keeps the module, if not in ansible-core.
    pub collection: Option<&'static str>,
    /// Without this, the module is skipped in check mode.
    pub supports_check_mode: bool,
    pub spec: fn() -> Spec,
    pub(crate) run: fn(&Context, Object) -> Result<Outcome>,
}

impl Module {
    pub(crate) const fn new<T: Run>(name: &'static str) -> Self {
        Self {
            name,
            aliases: &[],
            collection: None,
            supports_check_mode: false,
            spec: Spec::of::<T>,
            run: |context, mut values| T::take("", &mut values)?.run(context),
        }
    }

    pub(crate) const fn with_check_mode(self) -> Self {
        Self { supports_check_mode: true, ..self }
    }

    pub(crate) const fn with_aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub(crate) const fn in_collection(self, collection: &'static str) -> Self {
        Self { collection: Some(collection), ..self }
    }

    /// Whether a task may call the module by this short or fully qualified name.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        let (collection, short) = name.rsplit_once('.').unwrap_or(("ansible.legacy", name));
        // ansible-core redirects the names of the modules that have moved out of it.
        let reachable = matches!(collection, "ansible.builtin" | "ansible.legacy")
            || self.collection == Some(collection);
        reachable && (short == self.name || self.aliases.contains(&short))
    }
}

/// The result of a module that did its work.
#[derive(Clone, Debug, Default)]
#[must_use]
pub(crate) struct Outcome {
    pub changed: bool,
    pub keys: Object,
}

impl Outcome {
    pub fn new(changed: bool) -> Self {
        Self { changed, keys: Object::new() }
    }

    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.set(key, value);
        self
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) {
        self.keys.insert(key.into(), serde_json::to_value(value).unwrap_or_default());
    }

    /// A failure that carries the keys gathered so far.
    pub fn into_failure(self, message: impl Into<String>) -> Stop {
        Stop::Failed { message: message.into(), keys: self.keys }
    }
}

/// Why a module ended without an [`Outcome`].
#[derive(Clone, Debug)]
pub enum Stop {
    Failed {
        message: String,
        keys: Object,
    },
    /// The module does not implement these arguments, and has changed nothing.
    Declined {
        reason: String,
    },
}

impl Stop {
    pub fn failed(message: impl Into<String>) -> Self {
        Self::Failed { message: message.into(), keys: Object::new() }
    }

    pub(crate) fn declined(reason: impl Into<String>) -> Self {
        Self::Declined { reason: reason.into() }
    }

    /// Adds a key, such as `rc`, to a failure's result.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        if let Self::Failed { keys, .. } = &mut self {
            keys.insert(key.into(), serde_json::to_value(value).unwrap_or_default());
        }
        self
    }
}

/// Turns any error into a failure that says what was being done.
pub trait OrFail<T> {
    fn or_fail(self, doing: impl FnOnce() -> String) -> Result<T>;
}

impl<T, E: Display> OrFail<T> for std::result::Result<T, E> {
    fn or_fail(self, doing: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|error| Stop::failed(format!("{}: {error}", doing())))
    }
}
