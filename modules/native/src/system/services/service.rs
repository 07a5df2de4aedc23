//! `service` on the host, for when the facts name no manager that has a module of its own.

use wire::arguments;
use wire::arguments::{Rule, Unused};
use wire::module::{Outcome, Property, Result, Stop};

use super::script::Script;
use super::systemd::Systemd;
use super::{State, not_found};
use crate::context::Context;
use crate::facts::managers;
use crate::module::Run;
use crate::process;

arguments! {
    pub struct Service {
        name: String,
        state: Option<State>,
        enabled: Option<bool>,
        sleep: Option<u64>,
        pattern: Option<String>,
        arguments | args: String = "",
        // Only OpenRC has named run levels.
        runlevel: Unused = "default",
    }
    rules: [Rule::OneOf(&["state", "enabled"])]
}

impl Run for Service {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let Self { state, enabled, .. } = self;
        if managers::is_systemd_running() {
            let systemd = Systemd { name: Some(self.name), state, enabled, ..Systemd::default() };
            let mut outcome = systemd.run(context)?;
            outcome.keys.shift_remove("status");
            return Ok(outcome);
        }
        if let Some(other) =
            ["rc-service", "initctl"].iter().find(|it| process::which(context, it).is_some())
        {
            return Err(Stop::declined(format!("services under {other} are not implemented")));
        }
        let script = Script::find(context, &self.name).ok_or_else(|| not_found(&self.name))?;
        let switch = enabled.filter(|enabled| *enabled != script.is_enabled(&[]));
        let verb = match state {
            Some(State::Restarted) => Some("restart"),
            Some(state) => state.verb(script.is_running(self.pattern.as_deref())?),
            None => None,
        };
        let mut outcome = Outcome::new(switch.is_some() || verb.is_some());
        if outcome.changed && context.check_mode() {
            return Ok(outcome.with("msg", "service state changed"));
        }
        if let Some(enabled) = switch {
            script.set_enabled(enabled, &[])?;
        }
        if let Some(verb) = verb {
            script.tell(verb, Some(&self.arguments), self.sleep.unwrap_or(0))?;
        }
        outcome = outcome.with("enabled", enabled).with("state", state.map(State::settled));
        outcome.keys.retain(|_, value| !value.is_null());
        Ok(outcome.with("name", &self.name))
    }
}
