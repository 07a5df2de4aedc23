//! Why a template has no value.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::value::{Missing, Reason, Text, Trace, Value};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub trace: Trace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Something used a name, key or index that does not exist.
    Undefined,
    Syntax,
    Other,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Other, message: message.into(), trace: Trace::default() }
    }

    /// From a filter, a test or a lookup, this becomes a value that `default` can replace.
    pub fn undefined(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Undefined, ..Self::new(message) }
    }

    pub(super) fn undefined_name(name: &Text) -> Self {
        Self {
            trace: Trace::of_undefined(name),
            ..Self::undefined(format!("'{name}' is undefined"))
        }
    }

    pub(crate) fn syntax(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Syntax, ..Self::new(message) }
    }

    /// Unlike any other failure of a lookup, `errors='ignore'` does not excuse this.
    pub fn unknown_lookup(name: &str) -> Self {
        Self::new(format!("The lookup plugin '{name}' was not found."))
    }

    pub(super) fn untrusted() -> Self {
        Self::new(
            "Encountered untrusted template or expression. Text from a host, a lookup or \
             `!unsafe` is never evaluated.",
        )
    }

    /// Adds the place in a template file, unless a file that it included has added its own.
    pub(super) fn in_file(mut self, path: &Path, line: usize) -> Self {
        if self.trace.leave_file() {
            self.message += &format!(" (in template {}:{line})", path.display());
        }
        self
    }

    /// An undefined value in place of the error that using it raised. Other errors stay errors.
    pub(super) fn deferred(self) -> Result<Value> {
        if self.kind == ErrorKind::Undefined { Ok(self.into()) } else { Err(self) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(diagnostic.to_string())
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        Self::new(error.message).with_trace(error.trace)
    }
}

/// Puts the error off until something uses the value.
impl From<Error> for Value {
    fn from(error: Error) -> Self {
        let reason = Reason { text: error.message, trace: error.trace };
        Self::Missing(Arc::new(match error.kind {
            ErrorKind::Undefined => Missing::Undefined(reason),
            ErrorKind::Syntax | ErrorKind::Other => Missing::Broken(reason),
        }))
    }
}

impl Value {
    /// The value itself, or the error that it stands for. `omit` is no error.
    pub fn present(&self) -> Result<&Self> {
        let Self::Missing(missing) = self else { return Ok(self) };
        let (kind, reason) = match &**missing {
            Missing::Undefined(reason) => (ErrorKind::Undefined, reason),
            Missing::Broken(reason) => (ErrorKind::Other, reason),
            Missing::Omitted => return Ok(self),
        };
        Err(Error { kind, message: reason.text.clone(), trace: reason.trace.clone() })
    }
}
