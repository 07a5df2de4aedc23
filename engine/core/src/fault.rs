//! Why an action has no result of its own.

use dsl::diagnostic::{Diagnostic, Span};
use dsl::map;
use dsl::value::{Map, Trace, Value};
use wire::module::Stop;

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone, Debug)]
pub enum Fault {
    /// The action's own verdict. `until` and `failed_when` judge it like any other result.
    Failed {
        message: String,
        keys: Map,
    },
    /// The task could not be carried out as written, so there is nothing to judge or to retry.
    Broken {
        message: String,
        span: Option<Span>,
        trace: Trace,
    },
    Unreachable(String),
}

impl Fault {
    pub fn failed(message: impl Into<String>) -> Self {
        Self::Failed { message: message.into(), keys: Map::default() }
    }

    pub fn broken(message: impl Into<String>) -> Self {
        Self::Broken { message: message.into(), span: None, trace: Trace::default() }
    }

    /// Adds a key, such as `rc`, to a failure's result.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        if let Self::Failed { keys, .. } = &mut self {
            keys.insert(key.into(), value.into());
        }
        self
    }

    pub fn into_result(self) -> Map {
        let (mut result, verdict) = match self {
            Self::Failed { message, keys } => (keys, map! { "failed" => true, "msg" => message }),
            Self::Broken { message, .. } => (
                Map::default(),
                map! { "failed" => true, "msg" => format!("Task failed: {message}") },
            ),
            Self::Unreachable(reason) => (
                Map::default(),
                map! { "unreachable" => true, "msg" => format!("Task failed: {reason}") },
            ),
        };
        result.extend(verdict);
        result.entry("changed".into()).or_insert(false.into());
        result
    }
}

impl From<Diagnostic> for Fault {
    fn from(Diagnostic { message, span, help, trace, .. }: Diagnostic) -> Self {
        let message = help.into_iter().fold(message, |message, help| format!("{message} ({help})"));
        Self::Broken { message, span, trace }
    }
}

impl From<dsl::template::Error> for Fault {
    fn from(error: dsl::template::Error) -> Self {
        Diagnostic::from(error).into()
    }
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Failed { message, keys } => {
                Self::Failed { message, keys: Value::map_from_json(keys) }
            }
            Stop::Declined { reason } => Self::failed(reason),
        }
    }
}
