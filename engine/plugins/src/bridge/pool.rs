//! Starts Python when it is first needed, and keeps workers between calls.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use dsl::settings::understudy;
use dsl::template::{Result, deadline};
use dsl::value::Value;
use engine_core::lock;
use tokio::task;

use super::Bridge;
use super::conversation::{Access, Conversation};
use super::messages::{Request, Verdict};
use super::server::{Leash, Server, Worker};
use crate::Kind;

const MAX_IDLE: usize = 16;
/// A new worker must import each plugin again, so a busy one is worth this wait.
const WAIT_FOR_WARM: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Pool {
    /// The last has served last.
    idle: Mutex<Vec<(Worker, Leash)>>,
    returned: Condvar,
    at_work: AtomicUsize,
    /// The idle workers that have served one task, and may serve no other. The newest is last.
    reserved: Mutex<VecDeque<(task::Id, (Worker, Leash))>>,
}

impl Pool {
    /// Blocks for a while, if a worker may come back.
    fn take(&self) -> Option<(Worker, Leash)> {
        let is_worth_waiting = |idle: &mut Vec<(Worker, Leash)>| {
            idle.retain(|(worker, _)| worker.is_alive());
            idle.is_empty() && self.at_work.load(Relaxed) > 0
        };
        self.returned
            .wait_timeout_while(lock(&self.idle), WAIT_FOR_WARM, is_worth_waiting)
            .ok()?
            .0
            .pop()
    }

    fn give_back(&self, worker: (Worker, Leash)) {
        let mut idle = lock(&self.idle);
        if idle.len() < MAX_IDLE {
            idle.push(worker);
        }
        self.returned.notify_all();
    }

    fn take_reserved(&self, task: task::Id) -> Option<(Worker, Leash)> {
        let mut reserved = lock(&self.reserved);
        let place =
            reserved.iter().position(|(it, (worker, _))| *it == task && worker.is_alive())?;
        reserved.remove(place).map(|(_, worker)| worker)
    }

    fn reserve(&self, task: task::Id, worker: (Worker, Leash)) {
        let mut reserved = lock(&self.reserved);
        reserved.push_back((task, worker));
        if reserved.len() > MAX_IDLE {
            reserved.pop_front();
        }
    }
}

impl Bridge {
    /// Has any idle worker answer. It blocks, and may be entered again from within.
    /// `user` is who needs the answer, for the message that says what to install.
    pub(super) fn ask(&self, user: &str, request: Request, access: Access) -> Result<Value> {
        crate::blocking(|| {
            let worker = self.pool.take().map_or_else(|| self.new_worker(user), Ok)?;
            self.pool.at_work.fetch_add(1, Relaxed);
            let answered = self.have_answer(worker, request, access);
            self.pool.at_work.fetch_sub(1, Relaxed);
            let (verdict, worker) = answered?;
            self.pool.give_back(worker);
            verdict.into_result()
        })
    }

    /// The same, with a worker that no other task has used. As in Ansible, what a plugin keeps in
    /// its process, such as a cache or a login, lasts for one task on one host.
    pub(super) fn ask_for_task(
        &self,
        user: &str,
        request: Request,
        access: Access,
    ) -> Result<Value> {
        let task = task::try_id();
        crate::blocking(|| {
            let worker = task.and_then(|task| self.pool.take_reserved(task));
            let worker = worker.map_or_else(|| self.new_worker(user), Ok)?;
            let (verdict, worker) = self.have_answer(worker, request, access)?;
            if let Some(task) = task {
                self.pool.reserve(task, worker);
            }
            verdict.into_result()
        })
    }

    fn have_answer(
        &self,
        (worker, mut leash): (Worker, Leash),
        request: Request,
        access: Access,
    ) -> Result<(Verdict, (Worker, Leash))> {
        let mut conversation = self.open(worker, request, access)?;
        leash.is_at_work = true;
        let verdict =
            conversation.verdict(|remark| self.settings.warnings().push(remark.into_warning()))?;
        leash.is_at_work = false;
        Ok((verdict, (conversation.worker, leash)))
    }

    /// Fails if Ansible does not load. Blocks.
    pub fn start(&self, user: &str) -> Result<()> {
        self.new_worker(user).map(|worker| self.pool.give_back(worker))
    }

    /// Has Ansible load while the run begins. If that fails, whatever needs it says why.
    pub fn start_early(&self) {
        let _ = self.with_server("a plugin", |_, _| Ok(()));
    }

    /// Has the server import a plugin, once, so that each task's process starts with it.
    /// If that fails, so will the task's own import, which says why. Blocks.
    pub fn preload(&self, user: &str, kind: Kind, name: &str) -> Result<()> {
        self.with_server(user, |server, patience| {
            if server.preloaded.insert((kind, name.into())) {
                let request = Request::Find { kind: kind.section(), name };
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
