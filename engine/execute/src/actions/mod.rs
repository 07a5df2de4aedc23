//! The part of a task that runs on the controller. A module with no action just runs on its host.

/// A row of a family's `ACTIONS`, for an action that works on the host.
macro_rules! on_host {
    ($name:literal, $run:expr, [$($property:ident),*]) => {
        Action {
            name: $name,
            run: super::Run::OnHost(|step, host| Box::pin($run(step, host))),
            properties: &[$(engine_core::Property::$property),*],
            conditions: &[],
        }
    };
}

mod commands;
mod control;
mod files;
mod system;

use dsl::spelling::short_name;
use dsl::value::Map;
use engine_core::{Property, Result};
use futures_util::future::BoxFuture;
use plugins::Route;
use wire::{catalog, module};

use crate::executor::Executor;
use crate::step::Step;

const FAMILIES: [&[Action]; 4] =
    [control::ACTIONS, commands::ACTIONS, files::ACTIONS, system::ACTIONS];

/// An action, and what it declares of itself.
#[derive(Clone, Copy)]
pub struct Action {
    pub name: &'static str,
    pub(crate) run: Run,
    properties: &'static [Property],
    /// The arguments that are conditions, which it gets as they were written.
    pub conditions: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub(crate) enum Run {
    OnController(fn(&Step) -> BoxFuture<Result<Map>>),
    OnHost(for<'a> fn(&'a Step, &'a Executor) -> BoxFuture<'a, Result<Map>>),
}

impl Action {
    pub fn has(&self, property: Property) -> bool {
        self.properties.contains(&property)
    }

    pub fn reaches_host(&self) -> bool {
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

/// Those of the action of this name, or what a module's own amount to.
pub fn properties(name: &str) -> &'static [Property] {
    match find(name) {
        Some(action) => action.properties,
        None if catalog::has(name, module::Property::GathersFacts) => &[Property::GathersFacts],
        None if catalog::has(name, module::Property::RunsCommand) => {
            &[Property::RunsCommand, Property::NeedsLine]
        }
        None => &[],
    }
}

pub fn has(name: &str, property: Property) -> bool {
    properties(name).contains(&property)
}
