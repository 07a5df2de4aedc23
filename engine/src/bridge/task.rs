//! The ways into the bridge for a task. Their futures are boxed, to keep native tasks small.

use dsl::map;
use dsl::value::{Map, Value};
use engine_core::{Effect, Fault, Result};
use futures_util::future::BoxFuture;
use wire::invocation::Invocation;

use super::module::{Module, Timing};
use super::{Bridge, Bridged, Route};
use crate::actions::Step;

type Running<'a> = BoxFuture<'a, Result<Map>>;

const NOT_NATIVE: &str = "it is not native";

impl Bridge {
    /// Runs a task as Ansible would: through its action plugin, if it has one.
    pub(crate) fn run_task<'a>(&'a self, step: &'a Step, what: &'a Bridged) -> Running<'a> {
        Box::pin(self.run_whole(step, what, NOT_NATIVE))
    }

    /// Runs a task whose native module has declined it.
    pub(crate) fn take_over<'a>(&'a self, step: &'a Step, reason: &'a str) -> Running<'a> {
        Box::pin(async move {
            let what = self.collections.bridged(&step.route.name(), &[]);
            let what = what.map_err(|why| Fault::broken(format!("{reason}, and {why}")))?;
            if let Err(lacks) = self.collections.ansible_for("the task") {
                return Err(Fault::broken(format!("{reason}, so {lacks}")));
            }
            self.run_whole(step, &what, reason).await
        })
    }

    /// Runs one module, never its action plugin, for a native action that has chosen it.
    pub(crate) fn run_for_action<'a>(
        &'a self,
        step: &'a Step,
        name: &'a str,
        what: &'a Bridged,
        arguments: &'a Map,
    ) -> Running<'a> {
        Box::pin(async move {
            announce(step, what, NOT_NATIVE)?;
            self.run_module(step, module(name, what, arguments)?).await
        })
    }

    /// Ansible's own module, for a job to fall back on if the native one declines. There is none
    /// without ansible-core here and Python on the host.
    pub(crate) fn stand_in<'a>(
        &'a self,
        step: &'a Step,
        native: &'a Invocation,
    ) -> BoxFuture<'a, Option<Invocation>> {
        Box::pin(async move {
            self.collections.ansible_for("the task").ok()?;
            let what =
                self.collections.bridged(&Route::Native(native.module.clone()).name(), &[]).ok()?;
            let arguments = Value::map_from_json(native.arguments.clone());
            let module = module(&native.module, &what, &arguments).ok()?;
            let (call, discovered) = self.module_call(step, &module).await.ok()?;
            if let (Some(path), None) = (discovered, &step.delegate) {
                step.effect(Effect::Facts(map! { "discovered_interpreter_python" => path }));
            }
            call.into_self_contained().ok()
        })
    }

    async fn run_whole(&self, step: &Step, what: &Bridged, reason: &str) -> Result<Map> {
        announce(step, what, reason)?;
        match &what.action {
            Some(plugin) => self.run_action(step, plugin).await,
            None => self.run_module(step, module(&step.module, what, &step.args)?).await,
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
    // A module's reason may quote its arguments.
    let reason = if step.no_log && reason != NOT_NATIVE { "(hidden by no_log)" } else { reason };
    step.services.events.note(1, format!("bridge: {} on {}: {reason}", what.name, step.executor()));
    Ok(())
}
