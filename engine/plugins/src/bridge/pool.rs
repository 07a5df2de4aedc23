//! Starts Python when it is first needed, and keeps workers between calls.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use dsl::settings::understudy;
use dsl::template::{Result, deadline};
use dsl::value::Value;
use engine_core::lock;

use super::Bridge;
use super::conversation::{Access, Conversation};
use super::messages::Request;
use super::server::{Leash, Server, Worker};
use crate::Kind;

const MAX_IDLE: usize = 16;
/// A new worker must import each plugin again, so one that is about to be free is worth this wait.
const WAIT_FOR_WARM: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct Pool {
    /// The last has served last.
    idle: Mutex<Vec<(Worker, Leash)>>,
    returned: Condvar,
    at_work: AtomicUsize,
}

impl Pool {
    /// Blocks for as long as workers keep coming back.
    fn take(&self) -> Option<(Worker, Leash)> {
        let mut idle = lock(&self.idle);
        loop {
            let found = std::iter::from_fn(|| idle.pop()).find(|(it, _)| it.is_alive());
            if found.is_some() || self.at_work.load(Relaxed) == 0 {
                return found;
            }
            let waited;
            (idle, waited) = self.returned.wait_timeout(idle, WAIT_FOR_WARM).ok()?;
            if waited.timed_out() {
                return None;
            }
        }
    }

    fn give_back(&self, worker: (Worker, Leash)) {
        let mut idle = lock(&self.idle);
        if idle.len() < MAX_IDLE {
            idle.push(worker);
        }
        self.returned.notify_all();
    }
}

impl Bridge {
    /// Has any idle worker answer. It blocks, and may be entered again from within.
    /// `user` is who needs the answer, for the message that says what to install.
    pub(super) fn ask(&self, user: &str, request: Request, access: Access) -> Result<Value> {
        crate::blocking(|| {
            let (worker, mut leash) = self.pool.take().map_or_else(|| self.new_worker(user), Ok)?;
            let mut conversation = self.open(worker, request, access)?;
            leash.is_at_work = true;
            self.pool.at_work.fetch_add(1, Relaxed);
            let verdict =
                conversation.verdict(|remark| self.settings.warnings().push(remark.into_warning()));
            self.pool.at_work.fetch_sub(1, Relaxed);
            let verdict = verdict?;
            leash.is_at_work = false;
            self.pool.give_back((conversation.worker, leash));
            verdict.into_result()
        })
    }

    /// Fails if Ansible does not load. Blocks.
    pub fn start(&self, user: &str) -> Result<()> {
        self.new_worker(user).map(|worker| self.pool.give_back(worker))
    }

    /// Has Ansible load while the run begins. If that fails, whatever needs it says why.
    pub fn start_early(&self) {
        let _ = self.with_server("a plugin", |_, _| Ok(()));
    }

    /// Has the server import an action plugin, once, so that each task's process starts with it.
    /// If that fails, so will the task's own import, which says why. Blocks.
    pub fn preload_action(&self, user: &str, name: &str) -> Result<()> {
        self.with_server(user, |server, patience| {
            if server.preloaded.insert(name.into()) {
                let request = Request::Find { kind: Kind::Action.section(), name };
                let mut conversation =
                    self.open(server.lend(patience)?, request, Access::none())?;
                conversation.verdict(drop).inspect_err(|_| server.kill())?;
            }
            Ok(())
        })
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

    pub(super) fn new_worker(&self, user: &str) -> Result<(Worker, Leash)> {
        // The time that Ansible takes to load is not the render's.
        self.with_server(user, |server, patience| {
            Ok(deadline::during(None, || server.fork(patience))?)
        })
    }

    /// Blocks. A server that has died is started again.
    fn with_server<T>(
        &self,
        user: &str,
        work: impl FnOnce(&mut Server, Duration) -> Result<T>,
    ) -> Result<T> {
        let python = &self.collections.ansible_for(user)?.python;
        let seconds = self.settings.int(&understudy::BRIDGE_TIMEOUT)?;
        let patience = Duration::from_secs(seconds.max(1).unsigned_abs());
        let mut slot = lock(&self.server);
        let server = match slot.take().and_then(|mut it| it.is_alive().then_some(it)) {
            Some(running) => running,
            None => Server::start(python, &self.settings)
                .map_err(|error| format!("cannot start {}: {error}", python.display()))?,
        };
        work(slot.insert(server), patience)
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
