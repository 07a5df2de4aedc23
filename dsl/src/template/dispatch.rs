//! Finds filters and tests by name, and hands them values as finished as they want them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use itertools::Itertools;

use super::finish::{Marks, Stage, finish_by_reference, finish_marking};
use super::{Accepts, Call, Error, Function, Outside, Plugin, Recorder, Renderer, Result};
use super::{ansible, deadline, jinja, legacy, memory, session};
use crate::diagnostic::closest;
use crate::settings::Release;
use crate::spelling::short_name;
use crate::value::{Map, Text, Value};

/// A built-in function that reads the clock or chance, unless it is given one argument.
struct Volatile {
    name: &'static str,
    reads: Outside,
    /// That argument's position and name.
    unless: (usize, &'static str),
}

const VOLATILE: &[Volatile] = &[
    Volatile { name: "password_hash", reads: Outside::Chance, unless: (1, "salt") },
    Volatile { name: "random", reads: Outside::Chance, unless: (2, "seed") },
    Volatile { name: "shuffle", reads: Outside::Chance, unless: (0, "seed") },
    Volatile { name: "strftime", reads: Outside::Clock, unless: (0, "second") },
    Volatile { name: "vault", reads: Outside::Chance, unless: (1, "salt") },
];

type Table = HashMap<&'static str, &'static Function, foldhash::fast::RandomState>;

static FILTERS: LazyLock<Table> = LazyLock::new(|| table([jinja::FILTERS, ansible::FILTERS]));
static TESTS: LazyLock<Table> = LazyLock::new(|| table([jinja::TESTS, ansible::TESTS]));

fn table(sources: [&'static [&'static [Function]]; 2]) -> Table {
    sources.into_iter().flatten().copied().flatten().map(|row| (row.name, row)).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Filter,
    Test,
}

impl Kind {
    fn table(self) -> &'static Table {
        if self == Self::Filter { &FILTERS } else { &TESTS }
    }

    fn word(self) -> &'static str {
        if self == Self::Filter { "filter" } else { "test" }
    }

    /// The names of the built-in functions, in order.
    pub fn built_in(self) -> impl Iterator<Item = &'static str> {
        self.table().keys().copied().sorted()
    }

    /// Whether the name needs no [`Plugins`](super::Plugins).
    pub fn is_built_in(self, name: &str) -> bool {
        self.table().contains_key(short_name(name))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())
    }
}

#[derive(Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub named: Map,
}

impl Arguments {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.positional.iter_mut().chain(self.named.values_mut())
    }

    /// Makes every argument as finished as `accepts` asks.
    pub fn prepare(&mut self, accepts: Accepts) -> Result<()> {
        self.values_mut().try_for_each(|value| {
            if let Cow::Owned(prepared) = prepare(value, accepts)? {
                *value = prepared;
            }
            Ok(())
        })
    }

    pub fn call<'a>(&'a self, input: &'a Value, renderer: &'a Renderer) -> Call<'a> {
        Call { input, positional: &self.positional, named: &self.named, renderer }
    }
}

pub fn prepare(value: &Value, accepts: Accepts) -> Result<Cow<'_, Value>> {
    match accepts {
        Accepts::Finished => finish_by_reference(value, Stage::Data),
        Accepts::Gaps => {
            let value = finish_marking(value, Stage::Data, Some(&mut Marks::Kept))?;
            value.present()?;
            Ok(Cow::Owned(value))
        }
        Accepts::Partial => {
            let value = finish_by_reference(value, Stage::Decrypted)?;
            value.present()?;
            Ok(value)
        }
        Accepts::Missing => finish_by_reference(value, Stage::Rendered),
        Accepts::Lazy => value.present().map(Cow::Borrowed),
        Accepts::Anything => Ok(Cow::Borrowed(value)),
    }
}

/// The name of a filter or a test, and the function itself if it is built in.
#[derive(Clone)]
pub struct Callee {
    kind: Kind,
    name: Text,
    built_in: Option<&'static Function>,
    volatile: Option<&'static Volatile>,
}

impl Callee {
    pub fn new(kind: Kind, name: Text) -> Self {
        let built_in = kind.table().get(short_name(&name)).copied();
        let volatile = VOLATILE.iter().find(|function| function.name == short_name(&name));
        Self { kind, name, built_in, volatile }
    }

    pub fn short_name(&self) -> &str {
        short_name(&self.name)
    }

    fn code<'r>(&self, renderer: &'r Renderer) -> Option<Code<'r>> {
        let is_replaced = || renderer.plugins().replaces(self.kind.word(), &self.name);
        match (self.built_in.filter(|_| !is_replaced()), self.kind) {
            (Some(function), _) => Some(Code::BuiltIn(function)),
            (None, Kind::Filter) => renderer.plugins().filter(self.short_name()).map(Code::Plugin),
            (None, Kind::Test) => renderer.plugins().test(self.short_name()).map(Code::Plugin),
        }
    }

    pub fn exists(&self, renderer: &Renderer) -> bool {
        self.code(renderer).is_some()
    }

    /// Prepares the arguments once, for any number of inputs.
    pub fn bind<'a>(
        &'a self,
        mut arguments: Arguments,
        renderer: &'a Renderer,
    ) -> Result<Bound<'a>> {
        let code = self.code(renderer).ok_or_else(|| self.unknown(renderer.release()))?;
        let accepts = match &code {
            Code::BuiltIn(function) => function.accepts,
            Code::Plugin(_) if renderer.release().lazy_variables => Accepts::Gaps,
            Code::Plugin(_) => Accepts::Finished,
        };
        let arguments = arguments.prepare(accepts).map(|()| arguments);
        Ok(Bound { callee: self, code, accepts, arguments, renderer })
    }

    fn unknown(&self, release: &Release) -> Error {
        let Self { kind, name, .. } = self;
        let detail = match closest(self.short_name(), kind.built_in()) {
            _ if release.jinja_wording => legacy::explain_unknown_function(name),
            Some(known) => format!("Did you mean '{known}'?"),
            None => String::new(),
        };
        Error::syntax(
            format!("Syntax error in template: No {kind} named '{name}'. {detail}").trim_end(),
        )
    }

    fn failure(&self, error: &Error) -> Error {
        let home = if self.built_in.is_some() && !self.short_name().contains('.') {
            "ansible.builtin."
        } else {
            ""
        };
        Error::new(format!(
            "The {} plugin '{home}{}' failed: {error}",
            self.kind,
            self.short_name()
        ))
    }
}

impl fmt::Debug for Callee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

enum Code<'r> {
    BuiltIn(&'static Function),
    Plugin(Plugin<'r>),
}

/// A filter or a test with its arguments.
pub struct Bound<'a> {
    callee: &'a Callee,
    code: Code<'a>,
    accepts: Accepts,
    arguments: Result<Arguments>,
    renderer: &'a Renderer,
}

impl Bound<'_> {
    /// If the input or an argument is missing, so is the result.
    pub fn apply(&self, input: &Value) -> Result<Value> {
        // A function may take long, and yet count as one step.
        session::spend(1).and_then(|()| deadline::check())?;
        match (prepare(input, self.accepts), &self.arguments) {
            (Ok(input), Ok(arguments)) => self.answer(input, arguments).map_err(|error| {
                let is_named = self.renderer.release().errors_name_the_plugin;
                if is_named { self.callee.failure(&error) } else { error }
            }),
            (Err(error), _) => Ok(self.answer_for_undefined(input).unwrap_or_else(|| error.into())),
            (_, Err(error)) => Ok(error.clone().into()),
        }
    }

    /// An undefined value is of no type, and has no items, so that older roles keep running.
    fn answer_for_undefined(&self, input: &Value) -> Option<Value> {
        match (self.callee.kind, self.callee.short_name()) {
            _ if !input.is_undefined() => None,
            (Kind::Test, name) if jinja::is_type_test(name) => Some(false.into()),
            (Kind::Filter, "items") => Some(Vec::new().into()),
            _ => None,
        }
    }

    fn answer(&self, input: Cow<Value>, arguments: &Arguments) -> Result<Value> {
        let release = self.renderer.release();
        let wants_text =
            release.omit_is_text && input.is_omitted() && self.accepts == Accepts::Finished;
        let placeholder = wants_text.then(|| Value::from(legacy::OMIT_PLACEHOLDER));
        Ok(match self.run(placeholder.as_ref().unwrap_or(&input), arguments)? {
            result if placeholder.as_ref() == Some(&result) => input.into_owned(),
            Value::Str(text)
                if !release.native_results
                    && legacy::TEXT_FILTERS.contains(&self.callee.short_name()) =>
            {
                text.verbatim().into()
            }
            result => result,
        })
    }

    fn run(&self, input: &Value, arguments: &Arguments) -> Result<Value> {
        let call = arguments.call(input, self.renderer);
        if let Some(&Volatile { reads, unless: (index, name), .. }) = self.callee.volatile
            && !call.argument(index, name).flag_or(false)
        {
            session::note_volatile();
            Recorder::note_outside(reads);
        }
        let result = match &self.code {
            Code::BuiltIn(function) => (function.run)(&call),
            Code::Plugin(plugin) => {
                session::note_volatile();
                plugin(&call)
            }
        };
        result.map_or_else(Error::deferred, memory::account)
    }
}
