//! What the controller knows of each native module, without its code.
//!
//! A test of the native modules writes `catalog.jsonl` from their declarations. Since it is data
//! and no build step, a controller can be built for a system on which the modules cannot.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::invocation::Invocation;
use crate::module::Property;

static MODULES: LazyLock<Vec<Module>> = LazyLock::new(|| {
    include_str!("catalog.jsonl").lines().flat_map(serde_json::from_str).collect()
});

#[derive(Debug, Serialize, Deserialize)]
pub struct Module {
    pub name: String,
    pub aliases: Vec<String>,
    /// Where Ansible keeps the module, if not in ansible-core.
    pub collection: Option<String>,
    pub properties: Vec<Property>,
    /// Every spelling of each option.
    pub options: Vec<String>,
    /// The options that hand a task to the bridge.
    pub declined: Vec<String>,
    /// Whether it takes options beyond those.
    pub open: bool,
}

impl Module {
    /// Whether a task may call the module by this short or fully qualified name.
    fn answers_to(&self, name: &str) -> bool {
        let (collection, short) = name.rsplit_once('.').unwrap_or(("ansible.legacy", name));
        // ansible-core redirects the names of the modules that have moved out of it.
        let reachable = matches!(collection, "ansible.builtin" | "ansible.legacy")
            || self.collection.as_deref() == Some(collection);
        reachable && (short == self.name || self.aliases.iter().any(|alias| alias == short))
    }
}

pub fn all() -> impl Iterator<Item = &'static Module> {
    MODULES.iter()
}

/// The module that a short or fully qualified name reaches.
pub fn find(name: &str) -> Option<&'static Module> {
    all().find(|module| module.answers_to(name))
}

/// Whether it may be asked before its turn.
pub fn can_be_early(invocation: &Invocation) -> bool {
    invocation.python.is_none() && has(&invocation.module, Property::Converges)
}

/// Whether the name reaches a native module that has this property.
pub fn has(name: &str, property: Property) -> bool {
    find(name).is_some_and(|module| module.properties.contains(&property))
}
