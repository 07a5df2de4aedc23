//! The Python objects that are not plain data.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::Value;

pub trait Object: Any + fmt::Debug + Send + Sync {
    fn type_name(&self) -> &'static str;

    /// Python's `repr`.
    fn repr(&self) -> String {
        format!("<{}>", self.type_name())
    }

    /// Python's `str`.
    fn text(&self) -> String {
        self.repr()
    }

    fn attribute(&self, _name: &str) -> Option<Value> {
        None
    }

    /// The plain value that filters get in its place, if there is one.
    fn as_plain(&self) -> Option<Value> {
        None
    }

    fn is_truthy(&self) -> bool {
        true
    }

    fn is_callable(&self) -> bool {
        false
    }

    /// Whether a different object counts as equal to this one.
    fn equals(&self, _other: &dyn Object) -> bool {
        false
    }
}

impl Value {
    pub(crate) fn object(object: impl Object) -> Self {
        Self::Object(Arc::new(object))
    }

    pub(crate) fn is_callable(&self) -> bool {
        matches!(self, Self::Object(object) if object.is_callable())
    }

    pub(crate) fn as_object<T: Object>(&self) -> Option<&T> {
        match self {
            Self::Object(object) => (&**object as &dyn Any).downcast_ref(),
            _ => None,
        }
    }
}
