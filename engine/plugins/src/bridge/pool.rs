//! Starts Python when it is first needed, and keeps workers between calls.

use std::time::Duration;

use dsl::diagnostic::Diagnostic;
use dsl::settings::understudy;
use dsl::template::{Error, Result, deadline};
use dsl::value::Value;
use engine_core::lock;

use super::Bridge;
use super::conversation::{Access, Conversation, Message};
use super::server::{Leash, Server, Worker};

const MAX_IDLE: usize = 16;

/// A request to Python: see `REQUESTS` in `server.py`.
pub struct Request {
    /// Who needs it, for the message that says what to install.
    pub user: String,
    pub verb: &'static str,
    pub arguments: Vec<Value>,
    pub access: Access,
}

impl Bridge {
    /// Has any idle worker answer. It blocks, and may be entered again from within.
    pub(super) fn ask(&self, request: Request) -> Result<Value> {
        crate::blocking(|| {
            let idle = std::iter::from_fn(|| lock(&self.idle).pop()).find(|(it, _)| it.is_alive());
            let (worker, mut leash) = idle.map_or_else(|| self.new_worker(&request.user), Ok)?;
            let mut conversation = self.open(worker, request)?;
            leash.is_at_work = true;
            let verdict = self.verdict(&mut conversation)?;
            leash.is_at_work = false;
            let mut idle = lock(&self.idle);
            if idle.len() < MAX_IDLE {
                idle.push((conversation.worker, leash));
            }
            match verdict.verb.as_str() {
                "ok" => Ok(verdict.argument(0)),
                "undefined" => Err(Error::undefined(verdict.text(0))),
                _ => Err(Error::new(verdict.text(0))),
            }
        })
    }

    /// Gives the request a worker of its own, which goes with its leash. Blocks.
    pub fn converse(&self, request: Request) -> Result<(Conversation, Leash)> {
        let (worker, leash) = self.new_worker(&request.user)?;
        Ok((self.open(worker, request)?, leash))
    }

    fn verdict(&self, conversation: &mut Conversation) -> Result<Message> {
        loop {
            let message = conversation.listen()?;
            let text = match message.verb.as_str() {
                "say" => message.text(1),
                "warn" => message.text(0),
                _ => return Ok(message),
            };
            self.settings.warnings().push(Diagnostic::new(text));
        }
    }

    /// Blocks. A server that has died is started again.
    fn new_worker(&self, user: &str) -> Result<(Worker, Leash)> {
        let python = &self.collections.ansible_for(user)?.python;
        let seconds = self.settings.int(&understudy::BRIDGE_TIMEOUT)?;
        let patience = Duration::from_secs(seconds.max(1).unsigned_abs());
        let mut slot = lock(&self.server);
        let server = match slot.take().and_then(|mut it| it.is_alive().then_some(it)) {
            Some(running) => running,
            None => Server::start(python, &self.settings)
                .map_err(|error| format!("cannot start {}: {error}", python.display()))?,
        };
        // The time that Ansible takes to load is not the render's.
        Ok(deadline::during(None, || slot.insert(server).fork(patience))?)
    }

    /// Sends the request, behind the plugin folders that are new to this worker.
    fn open(&self, mut worker: Worker, request: Request) -> Result<Conversation> {
        let folders = self.collections.folders();
        let known = std::mem::replace(&mut worker.known_folders, folders.len());
        let new = folders.iter().skip(known).map(|folder| folder.as_path()).collect();
        let mut conversation = Conversation::new(worker, request.access);
        conversation
            .send([new, request.verb.into()].into_iter().chain(request.arguments).collect())?;
        Ok(conversation)
    }
}
