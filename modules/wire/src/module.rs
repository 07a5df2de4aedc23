//! What a module is like, and how it answers.

use std::any::Any;
use std::fmt::Display;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// A JSON object: a module's arguments, or its result.
pub type Object = serde_json::Map<String, Json>;

/// The key of a result under which a module lists the secrets that the controller must mask.
pub const NEW_SECRETS: &str = "_ansible_new_secrets";

pub type Result<T> = std::result::Result<T, Stop>;

/// What a native module says of itself, for the controller to go by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Property {
    /// Without this, the module is skipped in check mode.
    CheckMode,
    /// It is harmless to run twice, so it may be sent ahead of the login and needs no journal.
    OnlyReads,
    /// Until it asks whether it is in check mode, it only looks at its host. So it may run ahead of
    /// its turn, and if it has not asked by the end, its result is that of a real run.
    Converges,
    /// A loop's later items may read what it returns.
    ReturnsFacts,
    /// It describes the host, as a play has it do first.
    GathersFacts,
    /// It may change an account or a mount, which another user's agent would be in the way of.
    MindsProcesses,
    /// It may write any file below its `dest`.
    FillsFolder,
    /// Its `path` is what it looks at, and not where it writes.
    ReadsItsPath,
    /// Its result is a command's exit code and output.
    RunsCommand,
    /// Once its arguments have passed, it never hands the task to the bridge.
    NeverDeclines,
    /// All that it changes lies outside a stage, as a firewall's rules do. A rehearsal runs it in
    /// check mode on the real host.
    ActsOutside,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The task's result, be it a success or a failure.
    Result(Object),
    /// Why no native module can do this. Nothing has changed.
    Declined(String),
}

impl Reply {
    pub fn has_changed(&self) -> bool {
        matches!(self, Self::Result(result) if result.get("changed").is_some_and(|it| *it != false))
    }
}

/// The result of a module that did its work.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Outcome {
    pub changed: bool,
    pub keys: Object,
}

impl Outcome {
    pub fn new(changed: bool) -> Self {
        Self { changed, keys: Object::new() }
    }

    pub fn skipped(message: impl Into<String>) -> Self {
        Self::new(false).with("skipped", true).with("msg", message.into())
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

    pub fn declined(reason: impl Into<String>) -> Self {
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
    fn or_fail<D: Display>(self, doing: impl FnOnce() -> D) -> Result<T>;
}

impl<T, E: Display> OrFail<T> for std::result::Result<T, E> {
    fn or_fail<D: Display>(self, doing: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|error| Stop::failed(format!("{}: {error}", doing())))
    }
}

/// What a caught panic says.
pub fn cause(panic: &dyn Any) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no reason was given")
}
