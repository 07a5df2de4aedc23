//! The way into the bridge for a task.

use dsl::value::Map;

use super::module::{Module, Timing};
use super::{Bridge, Bridged};
use crate::actions::{Fault, Result, Step};

impl Bridge {
    /// Runs the whole task as Ansible would. `reason` says, under `-v`, why it is not native.
    pub(crate) async fn run_task(&self, step: &Step, what: &Bridged, reason: &str) -> Result<Map> {
        announce(step, what, reason)?;
        match &what.action {
            Some(plugin) => self.run_action(step, plugin).await,
            None => self.run_found(step, &step.module, what, step.args.clone()).await,
        }
    }

    /// Runs one module, never its action plugin, for a native action that needs it.
    pub(crate) async fn run_named_module(
        &self,
        step: &Step,
        name: &str,
        arguments: Map,
        reason: &str,
    ) -> Result<Map> {
        let what = self.collections.bridged(name, &[]).map_err(Fault::broken)?;
        announce(step, &what, reason)?;
        self.run_found(step, name, &what, arguments).await
    }

    async fn run_found(&self, step: &Step, name: &str, what: &Bridged, arguments: Map) -> Result<Map> {
        let absent = || Fault::broken(format!("The module {name} was not found."));
        let path = what.module.as_deref().ok_or_else(absent)?;
        self.run_module(step, Module { name, path, arguments, timing: Timing::AsTheTaskSays }).await
    }
}

fn announce(step: &Step, what: &Bridged, reason: &str) -> Result<()> {
    if let Some(lacks) = &what.lacks {
        return Err(Fault::broken(format!("{lacks} ({reason})")));
    }
    step.services.events.note(1, format!("bridge: {} on {}: {reason}", what.name, step.executor()));
    Ok(())
}
