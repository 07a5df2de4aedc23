//! `systemd_service`. For a unit that is as it should be, it asks systemd one question.

use wire::arguments::Rule;
use wire::module::{Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use super::script::Script;
use super::unit::Properties;
use super::{State, not_found};
use crate::context::Context;
use crate::facts::kernel;
use crate::module::Run;
use crate::process::Output;
use crate::support::tools::{chosen, tool};

choices! {
    #[derive(Default)]
    pub enum Scope { #[default] System = "system", User = "user", Global = "global" }
}

arguments! {
    #[derive(Default)]
    pub struct Systemd {
        name | service | unit: Option<String>,
        state: Option<State>,
        enabled: Option<bool>,
        masked: Option<bool>,
        force: Option<bool>,
        daemon_reload | "daemon-reload": bool = false,
        daemon_reexec | "daemon-reexec": bool = false,
        scope: Scope = "system",
        no_block: bool = false,
    }
    rules: [
        Rule::RequiredBy("state", &["name"]),
        Rule::RequiredBy("enabled", &["name"]),
        Rule::RequiredBy("masked", &["name"]),
    ]
}

impl Run for Systemd {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let name = self.name.as_deref().unwrap_or_default();
        if let Some(wildcard) = name.chars().find(|character| "*?[".contains(*character)) {
            return Err(Stop::failed(format!(
                "This module does not currently support using glob patterns, found '{wildcard}' \
                 in service name: {name}"
            )));
        }
        self.refresh_daemon(context)?;
        let outcome = Outcome::new(false).with("name", &self.name);
        if name.is_empty() {
            return Ok(outcome.with("status", Properties::default().0));
        }
        let unit = Unit::observe(&self, context, name)?;
        let mut outcome = outcome.with("status", &unit.properties.0);
        if let Some(masked) = self.masked {
            outcome.changed |= unit.set_masked(masked)?;
        }
        if !unit.exists && (self.enabled.is_some() || self.state.is_some()) {
            return Err(not_found(name));
        }
        if let Some(enabled) = self.enabled {
            outcome.changed |= unit.set_enabled(enabled, outcome.changed)?;
            outcome.set("enabled", enabled);
        }
        if let Some(state) = self.state {
            outcome.changed |= unit.set_state(state)?;
            outcome.set("state", state.settled());
        }
        Ok(outcome)
    }
}

impl Systemd {
    fn systemctl(&self, context: &Context, words: &[&str]) -> Result<Output> {
        let mut systemctl = tool(context, "systemctl")?.args(chosen([
            (self.scope == Scope::User, "--user"),
            (self.scope == Scope::Global, "--global"),
            (self.no_block, "--no-block"),
            (self.force == Some(true), "--force"),
        ]));
        if context.variable("XDG_RUNTIME_DIR").is_none() {
            let uid = rustix::process::geteuid().as_raw();
            systemctl = systemctl.env("XDG_RUNTIME_DIR", format!("/run/user/{uid}"));
        }
        systemctl.args(words).run()
    }

    fn refresh_daemon(&self, context: &Context) -> Result<()> {
        let verbs =
            chosen([(self.daemon_reload, "daemon-reload"), (self.daemon_reexec, "daemon-reexec")]);
        for verb in verbs.into_iter().filter(|_| !context.check_mode()) {
            let Output { rc, stderr, .. } = self.systemctl(context, &[verb])?;
            if rc != 0 && is_offline(context) {
                context
                    .warn(format!("{verb} failed, but target is a chroot or systemd is offline."));
            } else if rc != 0 {
                return Err(Stop::failed(format!("failure {rc} during {verb}: {stderr}")));
            }
        }
        Ok(())
    }
}

fn is_offline(context: &Context) -> bool {
    kernel::is_chroot() || context.variable("SYSTEMD_OFFLINE").as_deref() == Some("1")
}

struct Unit<'a> {
    task: &'a Systemd,
    context: &'a Context<'a>,
    name: &'a str,
    properties: Properties,
    exists: bool,
}

impl<'a> Unit<'a> {
    fn observe(task: &'a Systemd, context: &'a Context, name: &'a str) -> Result<Self> {
        let mut unit =
            Self { task, context, name, properties: Properties::default(), exists: false };
        let shown = unit.ask("show")?;
        unit.properties = Properties::parse(&shown.stdout);
        let is_known = match (unit.properties.get("LoadState"), unit.properties.get("LoadError")) {
            (Some(state), Some(error)) if !matches!(state, "not-found" | "masked") => {
                return Err(Stop::failed(format!("Error loading unit file '{name}': {error}")));
            }
            (Some(state), _) => state != "not-found",
            (None, _) => unit.has_file(&shown)?,
        };
        let has_script = !is_known && Script::find(context, name).is_some();
        if has_script {
            context.warn(format!(
                "The service ({name}) is actually an init script but the system is managed by systemd"
            ));
        }
        unit.exists = is_known || has_script;
        Ok(unit)
    }

    /// For a template, or where the daemon does not answer.
    fn has_file(&self, shown: &Output) -> Result<bool> {
        let state = self.ask("is-enabled")?.stdout;
        let has_file = !matches!(state.trim(), "" | "not-found");
        if !has_file && shown.stderr.contains("Failed to connect to") {
            return Err(shown.failure(shown.stderr.trim_end()));
        }
        Ok(has_file)
    }

    fn ask(&self, verb: &str) -> Result<Output> {
        let fence = chosen([(self.name.starts_with('-'), "--")]);
        self.task.systemctl(self.context, &[&[verb], &*fence, &[self.name]].concat())
    }

    /// Always a change.
    fn tell(&self, verb: &str) -> Result<bool> {
        if self.context.check_mode() {
            return Ok(true);
        }
        let Output { rc, stdout, stderr, .. } = self.ask(verb)?;
        match rc {
            0 => Ok(true),
            _ if !self.exists => Err(not_found(self.name)),
            _ if verb.ends_with("mask") => {
                Err(Stop::failed(format!("Failed to {verb} the service ({}): {stderr}", self.name)))
            }
            _ => Err(Stop::failed(format!(
                "Unable to {verb} service {}: {stdout}{stderr}",
                self.name
            ))),
        }
    }

    fn set_masked(&self, wanted: bool) -> Result<bool> {
        let is_masked = self.ask("is-enabled")?.stdout.trim() == "masked";
        if is_masked == wanted {
            Ok(false)
        } else {
            self.tell(if wanted { "mask" } else { "unmask" })
        }
    }

    fn set_enabled(&self, wanted: bool, has_changed: bool) -> Result<bool> {
        let is_enabled = !has_changed
            && self.task.scope == Scope::System
            && self.properties.is_plainly_enabled()
            || self.is_enabled()?;
        if is_enabled == wanted {
            Ok(false)
        } else {
            self.tell(if wanted { "enable" } else { "disable" })
        }
    }

    /// In full, systemctl lists a unit's links after its state. An alias that has some is enabled.
    fn is_enabled(&self) -> Result<bool> {
        let output =
            self.task.systemctl(self.context, &["is-enabled", "--full", "--", self.name])?;
        let state = output.stdout.trim();
        if output.success() {
            return Ok(
                !matches!(state, "indirect" | "alias") && !state.starts_with("enabled-runtime")
            );
        }
        let may_be_script = state.is_empty() && self.task.scope == Scope::System;
        Ok(may_be_script
            && Script::find(self.context, self.name).is_some_and(|it| it.is_enabled(&[])))
    }

    fn set_state(&self, wanted: State) -> Result<bool> {
        let Some(active) = self.properties.get("ActiveState") else {
            if is_offline(self.context) {
                self.context.warn(
                    "Target is a chroot or systemd is offline. This can lead to false positives or \
                     prevent the init system tools from working.",
                );
                return Ok(false);
            }
            return Err(
                Stop::failed("Service is in unknown state").with("status", &self.properties.0)
            );
        };
        let is_running = matches!(active, "active" | "activating")
            || active == "deactivating" && wanted == State::Stopped;
        wanted.verb(is_running).map_or(Ok(false), |verb| self.tell(verb))
    }
}
