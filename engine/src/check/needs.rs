//! What a task needs of the controller: an Ansible that works, plugins, and a way to its host.

use std::collections::HashSet;
use std::sync::Arc;

use connect::{Given, Hosting, PluginKind, Target};
use dsl::diagnostic::{Diagnostic, Result, Span};
use dsl::inventory::HostId;
use dsl::model::{Keyword, Play, PlayVariables, Task};
use dsl::template::{self, FunctionKind, Names};
use dsl::value::Value;
use dsl::variables::{Subject, World};
use execute::queue::needs_agent;
use execute::{actions, connection_keywords, is_self_contained};
use plugins::bridge::Bridge;
use plugins::lookups::Builtin;
use plugins::{Bridged, Kind, Route};

use super::findings::narrowed;
use super::templates::is_native;
use crate::run::Run;

/// A template with one of these words may leave a part of itself alone.
const BRANCHES: [&str; 12] = [
    "if",
    "and",
    "or",
    "for",
    "macro",
    "set",
    "ternary",
    "map",
    "select",
    "reject",
    "selectattr",
    "rejectattr",
];

pub(super) struct Needs<'a> {
    run: &'a Run,
    is_ansible_proven: bool,
    /// The plays, with the keywords, under which every host has been found to be reachable.
    ways: HashSet<String>,
}

impl<'a> Needs<'a> {
    pub fn new(run: &'a Run) -> Self {
        Self { run, is_ansible_proven: false, ways: HashSet::new() }
    }

    fn bridge(&self) -> &Bridge {
        &self.run.project().catalog.bridge
    }

    fn route(&self, task: &Task) -> Option<Route> {
        self.run.project().catalog.route(&task.action_name, &task.scope.collections()).ok()
    }

    pub fn of_module(&mut self, task: &Task) -> Result<()> {
        let Some(Route::Bridge(bridged)) = self.route(task) else { return Ok(()) };
        self.prove_ansible(&bridged, &task.action_name)
            .map_err(|lack| refusal(&lack.message, &task.span))
    }

    /// An action plugin runs in Ansible, which may as well load while the hosts are logged in to.
    pub fn prepare_for(&self, task: &Task) {
        if matches!(self.route(task), Some(Route::Bridge(it)) if it.action.is_some()) {
            self.bridge().start_early();
        }
    }

    fn prove_ansible(&mut self, bridged: &Bridged, name: &str) -> template::Result<()> {
        if let Some(lacks) = &bridged.lacks {
            return Err(lacks.as_str().into());
        }
        let module = bridged.module.as_ref().filter(|_| bridged.action.is_none());
        let source = || module.and_then(|path| self.run.parser.loader.bytes(path).ok());
        // Ansible's own modules are only as usable as the release that they are part of.
        let stands_alone = !bridged.name.starts_with("ansible.builtin.")
            && source().is_some_and(|source| is_self_contained(&source));
        if self.is_ansible_proven || stands_alone {
            return Ok(());
        }
        self.is_ansible_proven = true;
        // A module whose payload is in the cache needs no Python here.
        if module.is_some_and(|path| self.bridge().payload(name, path).is_ok()) {
            return Ok(());
        }
        let user = if module.is_some() { "module" } else { "action" };
        self.bridge().start(&format!("the {user} '{name}'"))
    }

    /// It is evaluated even if it then skips the task.
    pub fn of_first_condition(&self, task: &Task) -> Result<()> {
        let first = task.keywords().all(Keyword::When).next().filter(|_| task.looping.is_none());
        let Some((text, span)) = first.and_then(|it| Some((it.value.as_str()?, &it.span))) else {
            return Ok(());
        };
        self.of_template(text, Names::in_conditional, span)
    }

    pub fn of_templates(&self, task: &Task) -> Result<()> {
        if let Some(lookup) = task.looping.as_ref().and_then(|looping| looping.lookup.as_ref()) {
            self.of_plugin(Kind::Lookup, lookup, &task.span)?;
        }
        task.arguments.named.values().try_for_each(|value| self.of_value(value, &task.span))
    }

    fn of_value(&self, value: &Value, span: &Span) -> Result<()> {
        match value {
            Value::List(items) => items.iter().try_for_each(|item| self.of_value(item, span)),
            Value::Map(map) => map.values().try_for_each(|item| self.of_value(item, span)),
            Value::Str(text) if text.is_template() => {
                self.of_template(text, Names::in_template, span)
            }
            _ => Ok(()),
        }
    }

    fn of_template(
        &self,
        text: &str,
        read: fn(&str) -> template::Result<Names>,
        span: &Span,
    ) -> Result<()> {
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        let Some(Ok(names)) = words.all(|word| !BRANCHES.contains(&word)).then(|| read(text))
        else {
            return Ok(());
        };
        for (kind, function, used) in [
            (Kind::Filter, FunctionKind::Filter, &names.filters),
            (Kind::Test, FunctionKind::Test, &names.tests),
        ] {
            let mut foreign = used.iter().filter(|name| !is_native(function, name));
            foreign
                .try_for_each(|name| self.of_plugin(kind, dsl::spelling::short_name(name), span))?;
        }
        names.lookups.iter().try_for_each(|name| self.of_plugin(Kind::Lookup, name, span))
    }

    fn of_plugin(&self, kind: Kind, name: &str, span: &Span) -> Result<()> {
        if kind == Kind::Lookup && Builtin::has_lookup(name) {
            return Ok(());
        }
        let lack = match self.bridge().has(kind, name) {
            Ok(true) => return Ok(()),
            Ok(false) if kind == Kind::Lookup => template::Error::unknown_lookup(name).message,
            Ok(false) => format!("No {} named '{name}'.", kind.section()),
            Err(error) => error.message,
        };
        Err(refusal(&lack, &narrowed(span, name)))
    }

    pub fn reaches_host(&self, task: &Task) -> bool {
        match self.route(task) {
            Some(Route::Native(name)) => actions::find(&name).is_none_or(|it| it.reaches_host()),
            Some(Route::Bridge(bridged)) => bridged.action.is_none(),
            None => false,
        }
    }

    pub fn of_connection(
        &mut self,
        task: &Task,
        play: &Play,
        world: &World,
        hosts: &[HostId],
    ) -> Result<()> {
        let keywords = task.keywords();
        let way = format!("{} {}", play.header.span, addressing(task));
        if !self.reaches_host(task)
            || keywords.has(Keyword::DelegateTo)
            || keywords.has(Keyword::RunOnce)
            || !self.ways.insert(way)
        {
            return Ok(());
        }
        let lack = |host: HostId, play: &Arc<PlayVariables>| {
            let variables = world.renderer(Subject::Host(host), play, &task.scope).ok()?;
            let keywords = connection_keywords(keywords, &variables).ok()?;
            let given = Given { keywords: &keywords, flags: &self.run.options.connection };
            let mut plugins = Target::foreign_plugins(&variables, given).into_iter();
            plugins.find_map(|(kind, name)| self.of_way(kind, name, world.inventory.name(host)))
        };
        // Reading `vars_files` this early may warn, so it is done only to confirm.
        let without_files = Arc::new(play.variables.without_files());
        let mut suspects = hosts.iter().filter(|host| lack(**host, &without_files).is_some());
        match suspects
            .find_map(|host| Some((world.inventory.name(*host), lack(*host, &play.variables)?)))
        {
            Some((host, lack)) => Err(refusal(&format!("{host}: {lack}"), &task.span)),
            None => Ok(()),
        }
    }

    /// What keeps a task from going to its host through this plugin of Ansible's.
    pub fn of_way(&self, kind: PluginKind, name: String, host: &str) -> Option<String> {
        if let Err(lack) = self.bridge().collections.ansible_for(&format!("the plugin '{name}'")) {
            return Some(lack);
        }
        let found = match kind {
            PluginKind::Connection => self.bridge().has(Kind::Connection, &name),
            PluginKind::Become => self.bridge().has(Kind::Become, &name),
            PluginKind::Shell => Ok(true),
        };
        match (found, kind) {
            (Err(error), _) => Some(error.message),
            (Ok(false), PluginKind::Become) => Some(format!(
                "Invalid become method specified, could not find matching plugin: '{name}'."
            )),
            (Ok(false), _) => Some(format!("The connection plugin '{name}' was not found.")),
            // It may yet turn out to keep the agent.
            (Ok(true), PluginKind::Become) => None,
            (Ok(true), _) => (self.run.options.queue.as_ref())
                .map(|_| needs_agent(host, &Hosting::Plugin(kind, name))),
        }
    }
}

/// The same for the tasks of a play that reach each host in the same way.
pub fn addressing(task: &Task) -> String {
    let written = [Keyword::Connection, Keyword::Become, Keyword::BecomeMethod]
        .map(|keyword| task.keywords().all(keyword).next_back().map(|it| &it.value));
    let own =
        task.scope.variables.iter().filter(|(name, _)| name.to_text().starts_with("ansible_"));
    format!("{:?}", (written, Vec::from_iter(own)))
}

fn refusal(lack: &str, span: &Span) -> Diagnostic {
    Diagnostic::new(lack).at(span).with_help("the run would stop at this task, so it has not begun")
}
