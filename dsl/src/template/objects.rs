//! The objects that Jinja adds to Python's.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Function;
use super::finish::{Stage, finish};
use super::memory::Deep;
use crate::value::{Map, Object, Text, Value};

/// What `a if b` gives when `b` is false. It is undefined, and yet prints as nothing.
#[derive(Debug, Default)]
pub struct Blank {
    /// What `default` would have put in its place in 2.18. In 2.19 it prints as nothing all the
    /// same, but is refused as a whole result, which is where this value steps in.
    pub fallback: Deep<Option<Value>>,
}

impl Object for Blank {
    fn type_name(&self) -> &'static str {
        "Undefined"
    }

    fn as_plain(&self) -> Option<Value> {
        Some(Text::trusted("").into())
    }

    fn is_truthy(&self) -> bool {
        false
    }
}

/// A method with the value that it belongs to, or a global function.
pub struct Method {
    pub owner: Deep<Value>,
    pub function: &'static Function,
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.function.name)
    }
}

impl Object for Method {
    fn type_name(&self) -> &'static str {
        "builtin_function_or_method"
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        format!("<built-in method {} of {} object>", self.function.name, self.owner.type_name())
    }
}

/// What `namespace()` gives.
#[derive(Debug)]
pub struct Namespace(pub Deep<Mutex<Map>>);

impl Namespace {
    pub fn entries(&self) -> MutexGuard<'_, Map> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Object for Namespace {
    fn type_name(&self) -> &'static str {
        "Namespace"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        self.entries().get(name).cloned()
    }
}

/// An imported file, or `self`.
#[derive(Debug)]
pub struct Module {
    pub exports: Deep<Map>,
    pub output: Value,
}

impl Object for Module {
    fn type_name(&self) -> &'static str {
        "TemplateModule"
    }

    fn text(&self) -> String {
        let output = finish(&self.output, Stage::Decrypted).unwrap_or_default();
        if output.is_null() { String::new() } else { output.to_string() }
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        self.exports.get(name).cloned()
    }
}

/// What `cycler()` gives.
#[derive(Debug)]
pub struct Cycler {
    pub items: Deep<Vec<Value>>,
    pub turns: AtomicUsize,
}

impl Cycler {
    pub fn at(&self, turn: usize) -> Option<Value> {
        self.items.get(turn.checked_rem(self.items.len())?).cloned()
    }
}

impl Object for Cycler {
    fn type_name(&self) -> &'static str {
        "Cycler"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let turn = self.turns.load(Ordering::Relaxed);
        self.at(turn).filter(|_| name == "current")
    }
}

/// What `str.encode` gives. Filters see it as text in which any byte has a place.
#[derive(Debug, PartialEq)]
pub struct Bytes(pub Vec<u8>);

impl Object for Bytes {
    fn type_name(&self) -> &'static str {
        "bytes"
    }

    fn as_plain(&self) -> Option<Value> {
        Some(pycompat::codec::from_bytes(&self.0).into())
    }

    fn is_truthy(&self) -> bool {
        !self.0.is_empty()
    }
}
