//! One request to a worker, with all that the worker asks back before it answers.

use std::path::PathBuf;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use dsl::template::{Renderer, Result, deadline};
use dsl::value::{Trust, Value};
use dsl::vault::Vault;

use super::messages::{Incoming, Message, News, Remark, Request, Verdict};
use super::server::Worker;
use super::wire::{Handles, Lazy, decode_fields};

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
    pub fn to_sources(vault: &Arc<Vault>, variables: Vec<Renderer>) -> Self {
        Self { variables, vault: vault.clone(), trust: Trust::User }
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

impl Conversation {
    pub(super) fn new(worker: Worker, access: Access) -> Self {
        let handles = Handles(access.variables.into_iter().map(Lazy::Variables).collect());
        Self { worker, handles, vault: access.vault, trust: access.trust }
    }

    /// `folders` are the plugin folders that are new to the worker.
    pub fn request(&mut self, request: Request, folders: &[PathBuf]) -> Result<()> {
        let (name, mut fields) = request.parts();
        fields.insert("folders".into(), folders.iter().map(PathBuf::as_path).collect());
        self.share_secrets()?;
        Ok(self.worker.send(&self.handles.encode_message((name, fields))?)?)
    }

    /// An answer that cannot be sent, such as a missing value, becomes the failure that says why.
    pub fn answer(&mut self, verdict: Verdict) -> Result<()> {
        self.share_secrets()?;
        let mut encode = |verdict: Verdict| self.handles.encode_message(verdict.parts());
        let message = encode(verdict).or_else(|error| encode(error.into()))?;
        Ok(self.worker.send(&message)?)
    }

    fn share_secrets(&mut self) -> Result<()> {
        let new = dsl::secrets::after(self.worker.known_secrets);
        if new.is_empty() {
            return Ok(());
        }
        self.worker.known_secrets += new.len();
        let news = News::Secrets { values: new.into_iter().collect() };
        Ok(self.worker.send(&self.handles.encode_message(news.parts())?)?)
    }

    /// Blocks. An error means that the worker is lost.
    pub fn listen(&mut self) -> Result<Message> {
        loop {
            // A plugin that keeps talking is never waited for.
            deadline::check()?;
            let answer = match Incoming::read(&decode_fields(self.worker.receive()?, self.trust)?)?
            {
                Incoming::Message(message) => return Ok(message),
                Incoming::Secrets { values } => {
                    dsl::secrets::register_all(&values);
                    continue;
                }
                Incoming::Get { handle, key } => self.entry(handle, &key),
                Incoming::Keys { handle } => self.keys(handle),
                Incoming::Decrypt { vault_text } => self.decrypt(&vault_text),
            };
            self.answer(answer.map_or_else(Verdict::from, |value| Verdict::Done { value }))?;
        }
    }

    /// The end of a request that has no host. What the plugin prints meanwhile goes to `show`.
    pub fn verdict(&mut self, mut show: impl FnMut(Remark)) -> Result<Verdict> {
        loop {
            match self.listen()? {
                Message::Verdict(verdict) => return Ok(verdict),
                Message::Remark(remark) => show(remark),
                Message::Errand(_) => return Err("only an action plugin can reach a host".into()),
            }
        }
    }

    fn lazy(&self, handle: usize) -> Result<&Lazy> {
        let found = self.handles.0.get(handle);
        found.ok_or_else(|| "a plugin has kept variables beyond the call that gave them".into())
    }

    /// A list of the one value, or an empty one.
    fn entry(&self, handle: usize, key: &str) -> Result<Value> {
        let entry = match self.lazy(handle)? {
            Lazy::Variables(renderer) => match renderer.written(key) {
                // One of `template_vars`, as the template that passed it holds it.
                Some(held @ Value::Object(_)) => Some(renderer.render_lenient(&held)),
                written => written,
            },
            Lazy::View(view) => view.get(key),
        };
        Ok(entry.into_iter().collect())
    }

    fn keys(&self, handle: usize) -> Result<Value> {
        Ok(match self.lazy(handle)? {
            Lazy::Variables(renderer) => renderer.variable_names().into_iter().collect(),
            Lazy::View(view) => view.keys().into_iter().collect(),
        })
    }

    fn decrypt(&self, vault_text: &str) -> Result<Value> {
        let plaintext = self.vault.decrypt(vault_text.as_bytes());
        Ok(BASE64_STANDARD.encode(plaintext.map_err(|cause| cause.to_string())?).into())
    }
}
