//! Starts Python when it is first needed, and keeps workers between calls.

use std::time::Duration;

use dsl::settings::understudy;
use dsl::template::{Result, deadline};
use dsl::value::Value;
use engine_core::lock;

use super::Bridge;
use super::conversation::{Access, Conversation};
use super::messages::Request;
use super::server::{Leash, Server, Worker};

const MAX_IDLE: usize = 16;

impl Bridge {
    /// Has any idle worker answer. It blocks, and may be entered again from within.
    /// `user` is who needs the answer, for the message that says what to install.
    pub(super) fn ask(&self, user: &str, request: Request, access: Access) -> Result<Value> {
        crate::blocking(|| {
            let idle = std::iter::from_fn(|| lock(&self.idle).pop()).find(|(it, _)| it.is_alive());
            let (worker, mut leash) = idle.map_or_else(|| self.new_worker(user), Ok)?;
            let mut conversation = self.open(worker, request, access)?;
            leash.is_at_work = true;
            let verdict = conversation
                .verdict(|remark| self.settings.warnings().push(remark.into_warning()))?;
            leash.is_at_work = false;
            let mut idle = lock(&self.idle);
            if idle.len() < MAX_IDLE {
                idle.push((conversation.worker, leash));
            }
            verdict.into_result()
        })
    }

    /// Fails if Ansible does not load. Blocks.
    pub fn start(&self, user: &str) -> Result<()> {
        let worker = self.new_worker(user)?;
        lock(&self.idle).push(worker);
        Ok(())
    }

    /// Gives the request a worker of its own, which goes with its leash. Blocks.
    pub fn converse(
        &self,
        user: &str,
        request: Request,
        access: Access,
    ) -> Result<(Conversation, Leash)> {
        let (worker, leash) = self.new_worker(user)?;
        Ok((self.open(worker, request, access)?, leash))
    }

    /// Blocks. A server that has died is started again.
    pub(super) fn new_worker(&self, user: &str) -> Result<(Worker, Leash)> {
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

    pub(super) fn open(
        &self,
        mut worker: Worker,
        request: Request,
        access: Access,
    ) -> Result<Conversation> {
        let folders = self.collections.folders();
        let known = std::mem::replace(&mut worker.known_folders, folders.len());
        let mut conversation = Conversation::new(worker, access);
        conversation.request(request, &folders[known..])?;
        Ok(conversation)
    }
}
