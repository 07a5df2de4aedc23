//! Carries one request out.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;

use native::context::Context;
use native::roll::Rolls;
use wire::invocation::Invocation;
use wire::module::Reply;
use wire::protocol::encoding::{decode, encode};
use wire::protocol::{Event, Origin, Outcome, Request, ToController, Work};

use super::Server;
use crate::caller::Controller;
use crate::queue::Hold;
use crate::surroundings::Surroundings;
use crate::task;
use crate::{attempts, lock, tunnel};
use crate::{jobs, queue, stage};

impl Server {
    pub(super) fn perform(
        &self,
        request: Request,
        cancelled: &AtomicBool,
        input: Receiver<tunnel::Input>,
    ) -> Result<Outcome, String> {
        let Request { id, after, wants_output, work, .. } = request;
        let (line, transfers) = (&self.line, &self.transfers);
        let (pushed, interrupted) = Default::default();
        let caller =
            Controller { id, line, transfers, cancelled, wants_output, pushed, interrupted };
        let work = decode(&work).map_err(|why| format!("the request cannot be decoded: {why}"))?;
        if self.freshness.is_outdated_for(&work, after) {
            let _ = line.send(&ToController::Outdated);
            return Ok(Outcome::NotBegun);
        }
        let _visit = self.workplace.visit();
        let answer = match work {
            Work::Module(task) => match Hold::take() {
                Ok(hold) => match self.run_module(&task, &caller, hold.as_ref()) {
                    Some(reply) => encode(&reply),
                    None => return Ok(Outcome::Unknown("the task was stopped".into())),
                },
                Err(_) if line.is_down() => return Ok(Outcome::NotBegun),
                Err(why) => return Err(why),
            },
            Work::Job(request) => encode(&jobs::handle(request, cancelled)),
            Work::Queue(request) => {
                let answer = queue::handle(request, cancelled);
                self.reserve_places();
                encode(&answer)
            }
            Work::Stage(request) => Ok(stage::handle(request, |start, command| {
                tunnel::run_with(start, command, input, line, id)
            })?),
            Work::Tunnel(words) => {
                encode(&tunnel::run(&words, input, line, id).map_err(|error| error.to_string())?)
            }
        };
        if caller.interrupted.into_inner() {
            return Ok(Outcome::Interrupted);
        }
        let answer = answer.map_err(|why| format!("the result cannot be encoded: {why}"))?;
        Ok(Outcome::Answered { answer, pushed: caller.pushed.into_inner() })
    }

    /// `None` if it was stopped halfway.
    fn run_module(
        &self,
        task: &Invocation,
        caller: &Controller,
        hold: Option<&Hold>,
    ) -> Option<Reply> {
        let agent = Some(attempts::roll(self.store.as_ref(), self.start.token, caller.id));
        let rolls = Rolls { agent, queue: hold.map(Hold::roll) };
        let context = Context::new(task, caller, caller.cancelled).listing_on(rolls);
        let mut reply = task::run(&context);
        if context.is_quiet() && matches!(&reply, Reply::Result(it) if !it.contains_key("failed")) {
            let _ = self.line.event(caller.id, Event::Quiet { log_line: context.log_line.take() });
        } else if task.is_early {
            reply = Reply::Declined("it would do more than look".into());
        }
        if let Reply::Declined(_) = reply {
            lock(&self.requests).undone.insert(caller.id);
        }
        self.freshness.has_changed_host.fetch_or(reply.has_changed(), Ordering::Relaxed);
        (!context.was_stopped()).then_some(reply)
    }
}

/// Whether this agent is still what a new one would be.
pub(super) struct Freshness {
    surroundings: Mutex<Surroundings>,
    has_served: AtomicBool,
    /// Since the last look.
    has_changed_host: AtomicBool,
}

impl Freshness {
    pub fn new(origin: Origin) -> Self {
        let (has_served, has_changed_host) = Default::default();
        Self { surroundings: Surroundings::note(origin).into(), has_served, has_changed_host }
    }

    pub fn stop_watching(&self) {
        *lock(&self.surroundings) = Surroundings::default();
    }

    /// The first request is always served, so a file that never stops changing holds up no task.
    fn is_outdated_for(&self, work: &Work, after: Option<u64>) -> bool {
        let is_task = match work {
            Work::Module(_) => true,
            Work::Job(request) => matches!(request.operation, wire::jobs::Operation::Launch(_)),
            Work::Queue(_) | Work::Stage(_) | Work::Tunnel(_) => false,
        };
        self.has_served.swap(true, Ordering::Relaxed)
            && is_task
            // A loop's item comes straight after another, which mostly has changed nothing.
            && (self.has_changed_host.swap(false, Ordering::Relaxed) || after.is_none())
            && lock(&self.surroundings).have_changed()
    }
}
