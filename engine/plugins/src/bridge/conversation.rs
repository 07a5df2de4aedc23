//! One request to a worker, with all that the worker asks back before it answers.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use dsl::template::{Error, ErrorKind, Renderer, Result, deadline};
use dsl::value::{Trust, Value};
use dsl::vault::Vault;
use serde_json::json;

use super::server::Worker;
use super::wire::{Handles, Lazy, decode};

/// What a worker may read while it works.
pub struct Access {
    /// Handle 0, and for a delegated task handle 1.
    pub variables: Vec<Renderer>,
    pub vault: Arc<Vault>,
    /// The trust of what Python marks as a template.
    pub trust: Trust,
}

impl Access {
    /// For a plugin that may have been shown a host's words, so that all it returns is data.
    pub fn to(renderer: &Renderer) -> Self {
        let vault = renderer.loader().vault().clone();
        Self { variables: vec![renderer.clone()], vault, trust: Trust::Data }
    }

    /// For a plugin that reads the user's own sources, before any host has spoken.
    pub fn to_sources(vault: &Arc<Vault>) -> Self {
        Self { variables: Vec::new(), vault: vault.clone(), trust: Trust::User }
    }

    pub fn none() -> Self {
        Self { variables: Vec::new(), vault: Arc::default(), trust: Trust::Data }
    }
}

pub struct Conversation {
    pub(super) worker: Worker,
    handles: Handles,
    vault: Arc<Vault>,
    trust: Trust,
}

/// A message that is for the caller: the worker's verdict, or something that only a task can do.
pub struct Message {
    pub verb: String,
    arguments: Vec<Value>,
}

impl Message {
    pub fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).cloned().unwrap_or_default()
    }

    pub fn text(&self, index: usize) -> String {
        self.argument(index).to_string()
    }
}

impl Conversation {
    pub(super) fn new(worker: Worker, access: Access) -> Self {
        let handles = Handles(access.variables.into_iter().map(Lazy::Variables).collect());
        Self { worker, handles, vault: access.vault, trust: access.trust }
    }

    pub fn send(&mut self, message: Vec<Value>) -> Result<()> {
        let message = self.handles.encode(&message.into())?;
        Ok(self.worker.send(&message)?)
    }

    /// Blocks. An error means that the worker is lost.
    pub fn listen(&mut self) -> Result<Message> {
        loop {
            // A plugin that keeps talking is never waited for.
            deadline::check()?;
            let parts = decode(self.worker.receive()?, self.trust)?;
            let parts = parts.as_list().and_then(<[Value]>::split_first);
            let (verb, arguments) = parts.ok_or("the bridge sent an empty message")?;
            let message = Message { verb: verb.to_string(), arguments: arguments.to_vec() };
            let answer = match message.verb.as_str() {
                "get" => self.entry(&message),
                "keys" => self.keys(&message),
                "decrypt" => self.decrypt(&message.text(0)),
                _ => return Ok(message),
            };
            let reply = match answer.and_then(|value| self.handles.encode(&value)) {
                Ok(value) => json!(["ok", value]),
                Err(Error { kind: ErrorKind::Undefined, message }) => {
                    json!(["undefined", { "data": message }])
                }
                Err(error) => json!(["failed", { "data": error.message }]),
            };
            self.worker.send(&reply)?;
        }
    }

    fn lazy(&self, message: &Message) -> Result<&Lazy> {
        let handle = message.argument(0).as_int().and_then(|handle| usize::try_from(handle).ok());
        let found = handle.and_then(|handle| self.handles.0.get(handle));
        found.ok_or_else(|| "a plugin has kept variables beyond the call that gave them".into())
    }

    /// A list of the one value, or an empty one.
    fn entry(&self, message: &Message) -> Result<Value> {
        let key = message.text(1);
        let entry = match self.lazy(message)? {
            Lazy::Variables(renderer) => match renderer.written(&key) {
                // One of `template_vars`, as the template that passed it holds it.
                Some(held @ Value::Object(_)) => Some(renderer.render_lenient(&held)),
                written => written,
            },
            Lazy::View(view) => view.get(&key),
        };
        Ok(entry.into_iter().collect())
    }

    fn keys(&self, message: &Message) -> Result<Value> {
        Ok(match self.lazy(message)? {
            Lazy::Variables(renderer) => renderer.variable_names().into_iter().collect(),
            Lazy::View(view) => view.keys().into_iter().collect(),
        })
    }

    fn decrypt(&self, vault_text: &str) -> Result<Value> {
        let plaintext = self.vault.decrypt(vault_text.as_bytes());
        Ok(BASE64_STANDARD.encode(plaintext.map_err(|cause| cause.to_string())?).into())
    }
}
