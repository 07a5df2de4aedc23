//! What a native module is.

use wire::arguments::{Field, Spec};
use wire::module::{Object, Outcome, Property, Result};

use crate::context::Context;

/// A module's work, implemented on its `arguments!` struct.
///
/// Many modules run at once in threads of one process, so none may change the process's working
/// directory, umask or environment.
pub(crate) trait Run: Field {
    const PROPERTIES: &[Property];

    fn run(self, context: &Context) -> Result<Outcome>;
}

/// A native module, as its family's `MODULES` lists it.
#[derive(Clone, Copy, Debug)]
pub struct Module {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// Where Ansible keeps the module, if not in ansible-core.
    pub collection: Option<&'static str>,
    pub properties: &'static [Property],
    pub spec: fn() -> Spec,
    pub(crate) run: fn(&Context, Object) -> Result<Outcome>,
}

impl Module {
    pub(crate) const fn new<T: Run>(name: &'static str) -> Self {
        Self {
            name,
            aliases: &[],
            collection: None,
            properties: T::PROPERTIES,
            spec: Spec::of::<T>,
            run: |context, mut values| T::take("", &mut values)?.run(context),
        }
    }

    pub(crate) const fn with_aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub(crate) const fn in_collection(self, collection: &'static str) -> Self {
        Self { collection: Some(collection), ..self }
    }

    pub(crate) fn supports_check_mode(&self) -> bool {
        self.properties.contains(&Property::CheckMode)
    }
}
