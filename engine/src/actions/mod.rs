//! The part of a task that runs on the controller. A module with no action just runs on its host.

pub(crate) mod commands;
mod control;
mod files;
mod lane;
mod step;
mod syslog;
mod system;

use dsl::spelling::short_name;
use dsl::value::Map;
use engine_core::Result;
use futures_util::future::BoxFuture;

pub(crate) use lane::Lane;
pub(crate) use step::{Delegate, JobLimits, Notes, Step, connection_keywords};

const FAMILIES: [&[Action]; 4] =
    [control::ACTIONS, commands::ACTIONS, files::ACTIONS, system::ACTIONS];

/// An action, as its family's `ACTIONS` lists it:
/// `Action::new("copy", |step| Box::pin(copy::run(step)))`.
#[derive(Clone, Copy)]
pub(crate) struct Action {
    pub name: &'static str,
    pub run: Run,
    pub supports_async: bool,
    pub reach: Reach,
    /// The arguments that the action gets as they were written, not rendered.
    pub verbatim: &'static [&'static str],
}

type Run = for<'a> fn(&'a Step) -> BoxFuture<'a, Result<Map>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Host,
    /// The action opens no connection.
    Controller,
    /// Nor does it concern any one host, so the first host runs it for all.
    Play,
}

impl Action {
    pub const fn new(name: &'static str, run: Run) -> Self {
        Self { name, run, supports_async: false, reach: Reach::Host, verbatim: &[] }
    }

    pub const fn with_async(self) -> Self {
        Self { supports_async: true, ..self }
    }

    pub const fn reaching(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    pub const fn with_verbatim(self, verbatim: &'static [&'static str]) -> Self {
        Self { verbatim, ..self }
    }
}

pub(crate) fn all() -> impl Iterator<Item = &'static Action> {
    FAMILIES.into_iter().flatten()
}

pub(crate) fn find(name: &str) -> Option<&'static Action> {
    let name = short_name(name);
    all().find(|action| action.name == name)
}
