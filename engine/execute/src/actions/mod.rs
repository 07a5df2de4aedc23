//! The part of a task that runs on the controller. A module with no action just runs on its host.

/// An action that works on the host, for its family's `ACTIONS`.
macro_rules! on_host {
    ($name:literal, $run:path) => {
        Action::new($name, super::Run::OnHost(|step, host| Box::pin($run(step, host))))
    };
}

mod commands;
mod control;
mod files;
mod system;

use dsl::spelling::short_name;
use dsl::value::Map;
use engine_core::Result;
use futures_util::future::BoxFuture;
use plugins::Route;

use crate::executor::Executor;
use crate::step::Step;

const FAMILIES: [&[Action]; 4] =
    [control::ACTIONS, commands::ACTIONS, files::ACTIONS, system::ACTIONS];

/// An action, and what it declares of itself.
#[derive(Clone, Copy)]
pub struct Action {
    pub name: &'static str,
    pub(crate) run: Run,
    pub supports_async: bool,
    /// Whether it concerns no one host, so that the first runs it for all.
    pub is_for_the_play: bool,
    /// The arguments that the action gets as they were written, not rendered.
    pub verbatim: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub(crate) enum Run {
    OnController(fn(&Step) -> BoxFuture<Result<Map>>),
    OnHost(for<'a> fn(&'a Step, &'a Executor) -> BoxFuture<'a, Result<Map>>),
}

impl Action {
    const fn new(name: &'static str, run: Run) -> Self {
        Self { name, run, supports_async: false, is_for_the_play: false, verbatim: &[] }
    }

    const fn with_async(self) -> Self {
        Self { supports_async: true, ..self }
    }

    const fn for_the_play(self) -> Self {
        Self { is_for_the_play: true, ..self }
    }

    const fn with_verbatim(self, verbatim: &'static [&'static str]) -> Self {
        Self { verbatim, ..self }
    }

    pub(crate) fn reaches_host(&self) -> bool {
        matches!(self.run, Run::OnHost(_))
    }
}

pub fn all() -> impl Iterator<Item = &'static Action> {
    FAMILIES.into_iter().flatten()
}

pub fn find(name: &str) -> Option<&'static Action> {
    let name = short_name(name);
    all().find(|action| action.name == name)
}

pub(crate) fn on(route: &Route) -> Option<&'static Action> {
    if let Route::Native(name) = route { find(name) } else { None }
}
