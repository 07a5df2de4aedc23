//! What a native module is.

use wire::arguments::{Field, Spec};
use wire::module::{Object, Outcome, Result};

use crate::context::Context;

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
