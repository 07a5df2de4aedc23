//! What reporters know of a run before its first event, and what they tell it back.

use std::sync::{Arc, Mutex};

use dsl::settings::Settings;
use dsl::template::Renderer;
use dsl::value::{Map, Value};
use engine_core::lock;
use plugins::Catalog;

/// What is being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    Playbook,
    AdHoc,
    AdHocOnOneLine,
}

pub struct Setup<'a> {
    pub occasion: Occasion,
    pub settings: &'a Settings,
    pub catalog: &'a Arc<Catalog>,
    pub verbosity: u8,
    /// For callback plugins, under the names of Ansible's `CLIARGS`.
    pub command_line: Map,
    pub extra_variables: Renderer,
    pub amendments: Amendments,
}

/// What callback plugins set in the inventory as a play starts, in the form that a script prints.
#[derive(Clone, Default)]
pub struct Amendments(Arc<Mutex<Option<Value>>>);

impl Amendments {
    /// Whether any plugin listens. Then a play waits for its start to be reported.
    pub fn are_expected(&self) -> bool {
        lock(&self.0).is_some()
    }

    pub fn take(&self) -> Value {
        lock(&self.0).as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(super) fn set(&self, amendments: Value) {
        *lock(&self.0) = Some(amendments);
    }
}
