//! What the engine and a worker say to each other. Each variant is a class of that name in Python.

use dsl::diagnostic::Diagnostic;
use dsl::template::{Error, ErrorKind, Result};
use dsl::value::{Map, Value};
use engine_core::Fault;

/// Declares messages that go to Python, with `parts` to give the name and the fields of each.
macro_rules! outgoing {
    ($($(#[$doc:meta])* pub enum $name:ident $(<$life:lifetime>)? {
        $($variant:ident { $($field:ident: $type:ty),* },)*
    })*) => {$(
        $(#[$doc])*
        pub enum $name $(<$life>)? { $($variant { $($field: $type),* }),* }

        impl $(<$life>)? $name $(<$life>)? {
            pub(super) fn parts(self) -> (&'static str, Map) {
                match self {$(
                    Self::$variant { $($field),* } => {
                        (stringify!($variant), dsl::map! { $(stringify!($field) => $field),* })
                    }
                )*}
            }
        }
    )*};
}

outgoing! {
    /// Work for a worker, which ends in a [`Verdict`].
    pub enum Request<'a> {
        Action { name: &'a str, task: Map, context: Map, options: Map, verbosity: u32 },
        Bypasses { name: &'a str },
        Apply { kind: &'a str, name: &'a str, value: Value, positional: Value, named: Value },
        Find { kind: &'a str, name: &'a str },
        Lookup { name: &'a str, terms: Value, options: Value },
        OpenCache { plugin: &'a str },
        LoadFacts { plugin: &'a str, host: &'a str },
        StoreFacts { plugin: &'a str, host: &'a str, facts: Value },
        ClearFacts { plugin: &'a str, host: &'a str },
        StartCallbacks { stdout: Option<&'a str>, command_line: Map },
        Callback { method: &'a str, subjects: Map, options: Map },
        Inventory { plugin: &'a str, source: Value, so_far: Map, uses_cache: bool },
        Vars { folder: Value, stages: Value, name: Value, is_host: bool },
        Payload { name: &'a str, path: Value },
        Become { name: &'a str, keywords: Map },
        SetUp { host: &'a str, task: Map, flags: Map, passwords: Map, connection: Option<&'a str> },
        Act {},
        LogOut {},
        Leave {},
        EndLogin { socket: &'a str },
    }

    /// What a worker must know before it reads the answer that follows.
    pub enum News {
        Secrets { values: Value },
    }

    /// The answer of either side to what the other has asked.
    pub enum Verdict {
        Done { value: Value },
        Failed { cause: String },
        Undefined { cause: String },
        Unreachable { cause: String },
    }
}

/// From a worker, for the one who made the request.
pub enum Message {
    Verdict(Verdict),
    Remark(Remark),
    Errand(Errand),
}

pub enum Remark {
    Say { level: u8, text: String },
    Warn { text: String },
    Deprecate { text: String },
}

/// What an action plugin wants done on its host. The input of a command is in base64.
pub enum Errand {
    Module {
        name: String,
        arguments: Map,
        may_be_job: bool,
    },
    Defaults {
        module: String,
    },
    Shell {
        command: String,
        input: Option<String>,
        becomes: bool,
    },
    Put {
        local: String,
        remote: String,
    },
    Fetch {
        remote: String,
        local: String,
    },
    Reset,
    /// `layer` is a name of Ansible's `VariableLayer`.
    SetVariables {
        layer: String,
        variables: Map,
    },
    /// With the arguments of the actions of these names.
    AddHost {
        arguments: Map,
    },
    GroupBy {
        arguments: Map,
    },
}

/// From a worker. All but a message are questions that the conversation answers by itself.
pub(super) enum Incoming {
    Message(Message),
    Get {
        handle: usize,
        key: String,
    },
    Keys {
        handle: usize,
    },
    Decrypt {
        vault_text: String,
    },
    /// It needs no answer.
    Secrets {
        values: Value,
    },
}

impl Incoming {
    pub fn read(fields: &Map) -> Result<Self> {
        let value = |name: &str| fields.get(name).cloned().unwrap_or_default();
        let text = |name| value(name).to_string();
        let map = |name| value(name).as_map().cloned().unwrap_or_default();
        let number = |name| value(name).as_int().and_then(|it| usize::try_from(it).ok());
        let handle = || number("handle").ok_or("the bridge named no handle");
        let verdict = |verdict| Self::Message(Message::Verdict(verdict));
        let errand = |errand| Self::Message(Message::Errand(errand));
        Ok(match text("message").as_str() {
            "Get" => Self::Get { handle: handle()?, key: text("key") },
            "Keys" => Self::Keys { handle: handle()? },
            "Decrypt" => Self::Decrypt { vault_text: text("vault_text") },
            "Secrets" => Self::Secrets { values: value("values") },
            "Done" => verdict(Verdict::Done { value: value("value") }),
            "Failed" => verdict(Verdict::Failed { cause: text("cause") }),
            "Undefined" => verdict(Verdict::Undefined { cause: text("cause") }),
            "Unreachable" => verdict(Verdict::Unreachable { cause: text("cause") }),
            "Warn" => Self::Message(Message::Remark(Remark::Warn { text: text("text") })),
            "Deprecate" => Self::Message(Message::Remark(Remark::Deprecate { text: text("text") })),
            "Say" => {
                let level = number("level").and_then(|it| it.try_into().ok()).unwrap_or(0);
                Self::Message(Message::Remark(Remark::Say { level, text: text("text") }))
            }
            "Module" => errand(Errand::Module {
                name: text("name"),
                arguments: map("arguments"),
                may_be_job: value("may_be_job").is_truthy(),
            }),
            "Defaults" => errand(Errand::Defaults { module: text("module") }),
            "Shell" => errand(Errand::Shell {
                command: text("command"),
                input: value("input").as_str().map(String::from),
                becomes: value("becomes").is_truthy(),
            }),
            "Put" => errand(Errand::Put { local: text("local"), remote: text("remote") }),
            "Fetch" => errand(Errand::Fetch { remote: text("remote"), local: text("local") }),
            "Reset" => errand(Errand::Reset),
            "SetVariables" => {
                errand(Errand::SetVariables { layer: text("layer"), variables: map("variables") })
            }
            "AddHost" => errand(Errand::AddHost { arguments: map("arguments") }),
            "GroupBy" => errand(Errand::GroupBy { arguments: map("arguments") }),
            other => return Err(format!("the bridge sent '{other}', which is unknown").into()),
        })
    }
}

impl Remark {
    /// For a caller that has no screen of its own.
    pub fn into_warning(self) -> Diagnostic {
        match self {
            Self::Say { text, .. } | Self::Warn { text } => Diagnostic::new(text),
            Self::Deprecate { text } => Diagnostic::deprecation(text),
        }
    }
}

impl Verdict {
    pub fn into_result(self) -> Result<Value> {
        match self {
            Self::Done { value } => Ok(value),
            Self::Undefined { cause } => Err(Error::undefined(cause)),
            Self::Failed { cause } | Self::Unreachable { cause } => Err(Error::new(cause)),
        }
    }
}

impl From<Error> for Verdict {
    fn from(Error { kind, message: cause, .. }: Error) -> Self {
        if kind == ErrorKind::Undefined {
            Self::Undefined { cause }
        } else {
            Self::Failed { cause }
        }
    }
}

impl From<Fault> for Verdict {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Unreachable(cause) => Self::Unreachable { cause },
            Fault::Failed { message, .. } | Fault::Broken { message, .. } => {
                Self::Failed { cause: message }
            }
        }
    }
}
