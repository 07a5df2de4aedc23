//! Tells the connections what the user's own connection and become plugins mean for a target.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use connect::{BecomeCommand, Given, Keywords, PluginKind, Plugins, Secret, Wrapping};
use dsl::map;
use dsl::template::{self, Renderer};
use dsl::value::{Map, Value};
use engine_core::lock;
use engine_core::trail::digest;
use plugins::Kind;
use plugins::bridge::Bridge;

pub struct UsersPlugins {
    bridge: Arc<Bridge>,
    /// By the plugin's name.
    becomes: Mutex<HashMap<String, Answers>>,
}

/// What a become plugin has said so far.
#[derive(Default)]
struct Answers {
    /// Those that its options come from.
    variables: Vec<String>,
    /// By a digest of the keywords and of those variables.
    commands: HashMap<u128, Value>,
}

impl UsersPlugins {
    pub fn new(bridge: Arc<Bridge>) -> Self {
        Self { bridge, becomes: Mutex::default() }
    }

    /// Python is asked only about options that are new. No lock is held meanwhile, or over a render.
    fn command(&self, name: &str, keywords: Map, variables: &Renderer) -> template::Result<Value> {
        let key = |names: &[String]| -> template::Result<u128> {
            let value = |name: &String| Ok(variables.variable(name)?.map(|it| it.to_json()));
            let values: template::Result<Vec<_>> = names.iter().map(value).collect();
            Ok(digest(&(Value::map_to_json(&keywords), values?)))
        };
        let names = lock(&self.becomes).get(name).map(|known| known.variables.clone());
        if let Some(key) = names.as_deref().map(key).transpose()?
            && let Some(command) =
                lock(&self.becomes).get(name).and_then(|it| it.commands.get(&key))
        {
            return Ok(command.clone());
        }
        let answer = self.bridge.become_command(name, keywords.clone(), variables)?;
        // A plugin that is not there may come with a later role.
        let Some(names) = answer.get("variables").and_then(Value::as_list) else {
            return Ok(Value::Null);
        };
        let names: Vec<_> = names.iter().map(Value::to_string).collect();
        let (key, command) = (key(&names)?, answer.get("command").cloned().unwrap_or_default());
        let mut becomes = lock(&self.becomes);
        let known = becomes.entry(name.into()).or_default();
        known.variables = names;
        known.commands.insert(key, command.clone());
        Ok(command)
    }
}

impl Plugins for UsersPlugins {
    fn has_own(&self, kind: PluginKind, name: &str) -> bool {
        match kind {
            PluginKind::Connection => self.bridge.collections.has_own(Kind::Connection, name),
            PluginKind::Become => self.bridge.collections.has_own(Kind::Become, name),
            PluginKind::Shell => false,
        }
    }

    fn become_command(
        &self,
        name: &str,
        variables: &Renderer,
        Given { keywords, flags }: Given,
    ) -> Result<Option<BecomeCommand>, String> {
        // The task says what is missing, as it does for any hosted host.
        if self.bridge.collections.ansible_for(name).is_err() {
            return Ok(None);
        }
        let mut all = named(&flags.keywords);
        all.extend(named(keywords));
        all.extend(given(
            map! { "become_pass" => flags.become_password.as_ref().map(Secret::expose) },
        ));
        let found = self.command(name, all, variables).map_err(|error| error.message)?;
        let text = |key| found.get(key).filter(|it| it.is_truthy()).map(Value::to_string);
        let [before, quote, after] =
            ["before", "quote", "after"].map(|key| text(key).unwrap_or_default());
        Ok(found.is_truthy().then(|| BecomeCommand {
            user: text("user"),
            password: text("password").map(Secret::new),
            wrapping: Wrapping { before, quote, after },
        }))
    }
}

/// Those that are given, under Ansible's names.
pub(super) fn named(keywords: &Keywords) -> Map {
    let it = keywords.clone();
    given(map! {
        "connection" => it.connection,
        "port" => it.port,
        "remote_user" => it.remote_user,
        "become" => it.become_enabled,
        "become_user" => it.become_user,
        "become_method" => it.become_method,
        "become_flags" => it.become_flags,
        "become_exe" => it.become_exe,
    })
}

pub(super) fn given(mut options: Map) -> Map {
    options.retain(|_, value| !value.is_null());
    options
}
