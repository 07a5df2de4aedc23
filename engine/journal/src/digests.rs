//! Digests of values. That of a list or map is worked out once, however many tasks read it.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use dsl::value::Value;
use engine_core::trail::digest;

use super::values::Stored;

/// How many parts a list or map inside another must have for its digest to be kept.
const WORTH_KEEPING: usize = 16;

#[derive(Default)]
pub(super) struct Digests {
    /// By address. The weak reference keeps anything else from taking that address.
    known: HashMap<usize, (Weak<dyn Any + Send + Sync>, u128), foldhash::fast::RandomState>,
    sweep_at: usize,
}

impl Digests {
    pub fn of(&mut self, value: &Value) -> u128 {
        self.keeping_from(0, value)
    }

    fn keeping_from(&mut self, size: usize, value: &Value) -> u128 {
        match value {
            Value::List(items) => self.of_parts(size, items, "list", items.iter()),
            Value::Map(map) => self.of_parts(size, map, "map", map.iter().flat_map(<[_; 2]>::from)),
            // What is read through it is a source of its own.
            Value::View(_) => 0,
            other => digest(&Stored::of(other)),
        }
    }

    fn of_parts<'a>(
        &mut self,
        kept_from: usize,
        whole: &Arc<impl Any + Send + Sync>,
        kind: &str,
        parts: impl Iterator<Item = &'a Value>,
    ) -> u128 {
        let address = Arc::as_ptr(whole).addr();
        if let Some((_, known)) = self.known.get(&address) {
            return *known;
        }
        let parts: Vec<u128> = parts.map(|part| self.keeping_from(WORTH_KEEPING, part)).collect();
        let digest = digest(&(kind, &parts));
        if parts.len() >= kept_from {
            self.sweep();
            let whole = Arc::downgrade(whole);
            self.known.insert(address, (whole, digest));
        }
        digest
    }

    fn sweep(&mut self) {
        if self.known.len() >= self.sweep_at {
            self.known.retain(|_, (whole, _)| whole.strong_count() > 0);
            self.sweep_at = self.known.len() * 2 + 64;
        }
    }
}
