//! The ways into the bridge for a task. Their futures are boxed, to keep native tasks small.

use dsl::map;
use dsl::value::{Map, Value};
use engine_core::{Effect, Fault, Result};
use futures_util::future::BoxFuture;
use plugins::{Bridged, Route};
use wire::invocation::Invocation;

use super::Executor;
use super::python::{Module, Timing};
use crate::step::Step;

type Running<'a> = BoxFuture<'a, Result<Map>>;

const NOT_NATIVE: &str = "it is not native";

impl Executor<'_> {
    /// Runs a task as Ansible would: through its action plugin, if it has one.
    pub(super) fn run_task<'a>(&'a self, what: &'a Bridged) -> Running<'a> {
        Box::pin(self.run_whole(what, NOT_NATIVE))
    }

    /// Runs a task whose native module has declined it.
    pub(super) fn take_over<'a>(&'a self, reason: &'a str) -> Running<'a> {
        Box::pin(async move {
            // An alias stays as written, since an older release may have a module of that name.
            let name = match &self.route {
                Route::Native(name) if is_in_core(name) => name.clone(),
                route => route.name(),
            };
            let what = self.bridge().collections.bridged(&name, &[]);
            let what = what.map_err(|why| Fault::broken(format!("{reason}, and {why}")))?;
            if let Err(lacks) = self.bridge().collections.ansible_for("the task") {
                return Err(Fault::broken(format!("{reason}, so {lacks}")));
            }
            self.run_whole(&what, reason).await
        })
    }

    /// Runs one module, never its action plugin, for a native action that has chosen it.
    pub(super) fn run_for_action<'a>(
        &'a self,

        name: &'a str,
        what: &'a Bridged,
        arguments: &'a Map,
    ) -> Running<'a> {
        Box::pin(async move {
            let _stir = self.means.stir()?;
            announce(&self.step, what, NOT_NATIVE)?;
            self.run_python(module(name, what, arguments)?).await
        })
    }

    /// Ansible's own module, for a job to fall back on if the native one declines. There is none
    /// without ansible-core here and Python on the host.
    pub(super) fn stand_in<'a>(
        &'a self,

        native: &'a Invocation,
    ) -> BoxFuture<'a, Option<Invocation>> {
        Box::pin(async move {
            self.bridge().collections.ansible_for("the task").ok()?;
            let what = self
                .bridge()
                .collections
                .bridged(&Route::Native(native.module.clone()).name(), &[])
                .ok()?;
            let arguments = Value::map_from_json(native.arguments.clone());
            let module = module(&native.module, &what, &arguments).ok()?;
            let (call, discovered) = self.module_call(&module).await.ok()?;
            if let (Some(path), None) = (discovered, &self.step.delegate) {
                self.step.effect(Effect::Facts(map! { "discovered_interpreter_python" => path }));
            }
            call.into_self_contained().ok()
        })
    }

    async fn run_whole(&self, what: &Bridged, reason: &str) -> Result<Map> {
        let _stir = self.means.stir()?;
        announce(&self.step, what, reason)?;
        match &what.action {
            Some(plugin) => self.run_action(plugin).await,
            None => self.run_python(module(&self.step.module, what, &self.step.args)?).await,
        }
    }
}

fn module<'a>(name: &'a str, what: &'a Bridged, arguments: &Map) -> Result<Module<'a>> {
    let absent = || Fault::broken(format!("The module {name} was not found."));
    let path = what.module.as_deref().ok_or_else(absent)?;
    Ok(Module { name, path, arguments: arguments.clone(), timing: Timing::AsTheTaskSays })
}

fn announce(step: &Step, what: &Bridged, reason: &str) -> Result<()> {
    if let Some(lacks) = &what.lacks {
        return Err(Fault::broken(lacks));
    }
    what.deprecations.iter().for_each(|notice| step.deprecate(notice));
    // A module's reason may quote its arguments.
    let reason = if step.no_log && reason != NOT_NATIVE { "(hidden by no_log)" } else { reason };
    step.events.note(1, format!("bridge: {} on {}: {reason}", what.name, step.executor()));
    Ok(())
}

fn is_in_core(name: &str) -> bool {
    wire::catalog::find(name).is_some_and(|module| module.collection.is_none())
}
