//! `sysvinit`, which is what `service` means in most containers.

use wire::arguments;
use wire::arguments::{Json, Rule, Unused, json};
use wire::module::{Outcome, Property, Result};

use super::script::Script;
use super::{State, not_found};
use crate::context::Context;
use crate::module::Run;
use crate::process::Output;

arguments! {
    pub struct Sysvinit {
        name | service: String,
        state: Option<State>,
        enabled: Option<bool>,
        sleep: u64 = 1,
        pattern: Option<String>,
        arguments | args: Option<String>,
        runlevels: Option<Vec<String>>,
        // No daemon can hold a task here by keeping its output open.
        daemonize: Unused = false,
    }
    rules: [Rule::OneOf(&["state", "enabled"])]
}

impl Run for Sysvinit {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let script = Script::find(context, &self.name).ok_or_else(|| not_found(&self.name))?;
        let levels = self.runlevels.as_deref().unwrap_or_default();
        let switch = self.enabled.filter(|enabled| *enabled != script.is_enabled(levels));
        let mut status =
            json!({ "enabled": step(context, switch, |it| script.set_enabled(it, levels))? });
        let mut changed = switch.is_some();
        if let Some(state) = self.state {
            let verb = match state {
                State::Restarted => Some("restart"),
                State::Reloaded => Some("reload"),
                _ => state.verb(script.is_running(self.pattern.as_deref())?),
            };
            changed |= verb.is_some();
            let tell = |verb| script.tell(verb, self.arguments.as_deref(), self.sleep);
            status[state.to_string()] = step(context, verb, tell)?;
        }
        Ok(Outcome::new(changed).with("name", &self.name).with("status", status))
    }
}

/// Makes a change, if there is one, and describes it.
fn step<T>(
    context: &Context,
    change: Option<T>,
    make: impl FnOnce(T) -> Result<Output>,
) -> Result<Json> {
    let changed = change.is_some();
    let output = change.filter(|_| !context.check_mode()).map(make).transpose()?;
    let output = output.as_ref();
    Ok(json!({
        "changed": changed,
        "rc": output.map(|it| it.rc),
        "stdout": output.map(|it| &it.stdout),
        "stderr": output.map(|it| &it.stderr),
    }))
}
