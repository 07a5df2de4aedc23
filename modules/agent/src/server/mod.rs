//! Reads the controller's messages, and gives each request a thread.

mod ending;
mod work;

use std::collections::{HashMap, HashSet};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use super::attempts::{self, Store};
use super::caller::Transfers;
use super::line::{Inbox, Line};
use super::predecessor::{self, Interest, Predecessor};
use super::startup::Streams;
use super::workplace::Workplace;
use super::{lock, tunnel};
use crate::queue;
use native::process::halt;
use wire::protocol::{
    Attempt, Event, Outcome, Recovery, Request, Start, ToAgent, ToController, Token, Urgency,
};
use work::Freshness;

/// As much as a main thread gets. Only the pages that are used cost memory.
const STACK: usize = 8 << 20;

struct Server {
    line: Line,
    store: Option<Store>,
    start: Start,
    workplace: Workplace,
    freshness: Freshness,
    transfers: Transfers,
    requests: Mutex<Requests>,
    finished: Condvar,
}

#[derive(Default)]
struct Requests {
    running: HashMap<u64, Running>,
    /// Outcomes worth collecting, until the controller says that it has them.
    undelivered: HashMap<u64, Outcome>,
    /// Those that hold back whatever was to run after them.
    undone: HashSet<u64>,
    /// The earlier agents whose stored outcomes are on their way to the controller.
    collected: HashMap<u64, Token>,
    /// Whether the run was interrupted, so that a resumed one may ask for the outcomes.
    interrupted: bool,
}

struct Running {
    recovery: Recovery,
    cancelled: Arc<AtomicBool>,
    input: Option<Sender<tunnel::Input>>,
    /// Wakes the request that runs after this one, by being dropped.
    follower: Option<Sender<()>>,
}

impl Running {
    fn cancel(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
        self.input = None;
    }
}

pub fn serve(streams: Streams, store: Option<Store>, workplace: Workplace) -> io::Result<()> {
    let line = Line::open(streams)?;
    let mut inbox = Inbox::default();
    let ToAgent::Start(start) = inbox.next(&line)? else {
        return Err(io::Error::other("the controller did not introduce itself"));
    };
    let (transfers, requests, finished) = Default::default();
    let freshness = Freshness::new(start.origin);
    let server = Arc::new(Server {
        line,
        store,
        start,
        workplace,
        freshness,
        transfers,
        requests,
        finished,
    });
    server.take_over()?;
    let heard = server.listen(&mut inbox);
    match heard {
        Ok(()) => server.leave(),
        Err(_) => server.outlive_link(inbox.silence()),
    }
    heard
}

impl Server {
    fn take_over(&self) -> io::Result<()> {
        match self.store.as_ref().map(|store| store.begin(self.start.token)) {
            // The controller notices a dead link first, unless it is the one that died.
            Some(Ok(ledger)) => self.line.watch(ledger, self.start.silence_limit.saturating_mul(4)),
            Some(Err(error)) if error.kind() == io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        // If the link is down already, the first read says so.
        let _ = self.line.send(&ToController::Started { boot_id: machine::boot_id().into() });
        // The controller asks again, and so learns the answer.
        let _ = self.start.place.clone().map(|it| queue::handle(it, &AtomicBool::new(false)));
        for earlier in self.start.predecessors.iter().filter_map(|token| self.predecessor(*token)) {
            earlier.retire(|| drop(self.line.send(&ToController::Pong)));
        }
        Ok(())
    }

    fn predecessor(&self, token: Token) -> Option<Predecessor> {
        let patience = self.start.silence_limit.min(Duration::from_secs(10));
        Some(Predecessor { folder: self.store.as_ref()?.folder(token), patience })
    }

    /// Ends well only with a goodbye.
    fn listen(self: &Arc<Self>, inbox: &mut Inbox) -> io::Result<()> {
        loop {
            match inbox.next(&self.line)? {
                ToAgent::Request(request) => self.accept(request),
                ToAgent::Collect(attempt) => self.collect(attempt),
                ToAgent::Cancel(id) => {
                    lock(&self.requests).undone.insert(id);
                    self.with_running(id, Running::cancel);
                }
                ToAgent::Interrupt { id, urgency } => self.interrupt(id, urgency),
                ToAgent::Enlist(turn) => drop(queue::TURN.set(turn)),
                ToAgent::CarryOn => self.freshness.stop_watching(),
                ToAgent::Received(ids) => ids.into_iter().for_each(|id| self.forget(id)),
                ToAgent::Piece { transfer, content } => self.transfers.deliver(transfer, content),
                ToAgent::Input { id, port, bytes } => self.with_running(id, |running| {
                    let _ = running.input.as_ref().map(|input| input.send((port, bytes)));
                }),
                ToAgent::Log(line) => native::syslog::write(|| line),
                ToAgent::Ping => {
                    self.reserve_places();
                    // A failed write may come just before a goodbye that is still worth reading.
                    let _ = self.line.send(&ToController::Pong);
                }
                ToAgent::Goodbye => return Ok(()),
                ToAgent::Start(_) => return Err(io::Error::other("the controller started twice")),
            }
        }
    }

    /// If this agent is killed, the controller has that long to send another.
    fn reserve_places(&self) {
        if !self.line.is_down() {
            queue::reserve(self.start.silence_limit);
        }
    }

    fn forget(&self, id: u64) {
        let mut requests = lock(&self.requests);
        requests.undelivered.remove(&id);
        if let (Some(agent), Some(store)) = (requests.collected.remove(&id), &self.store) {
            store.folder(agent).remove_outcome(id);
        }
    }

    fn interrupt(self: &Arc<Self>, id: u64, urgency: Urgency) {
        halt::set_urgency(urgency);
        lock(&self.requests).interrupted = true;
        self.spawn(id, Recovery::Abandon, |server, cancelled, _| {
            let is_task = |running: &Running| running.recovery != Recovery::Abandon;
            server.await_end_of(|running| is_task(running) && !cancelled.load(Ordering::Relaxed));
            Outcome::Answered { answer: Default::default(), pushed: 0 }
        });
    }

    fn with_running(&self, id: u64, act: impl FnOnce(&mut Running)) {
        lock(&self.requests).running.get_mut(&id).map(act);
    }

    fn accept(self: &Arc<Self>, request: Request) {
        let (follower, turn) = mpsc::channel();
        self.follow(request.after, follower);
        self.spawn(request.id, request.recovery, move |server, cancelled, input| {
            let _ = turn.recv();
            if request.after.is_some_and(|before| server.holds_back(before, cancelled)) {
                return Outcome::NotBegun;
            }
            server.perform(request, cancelled, input).unwrap_or_else(Outcome::Failed)
        });
    }

    fn follow(&self, before: Option<u64>, follower: Sender<()>) {
        if let Some(before) = before {
            self.with_running(before, |running| running.follower = Some(follower));
        }
    }

    /// With the controller gone, the item of a loop that is under way ends, and no other begins.
    fn holds_back(&self, before: u64, cancelled: &AtomicBool) -> bool {
        cancelled.load(Ordering::Relaxed)
            || self.line.is_down()
            || lock(&self.requests).undone.contains(&before)
    }

    fn collect(self: &Arc<Self>, Attempt { agent, id }: Attempt) {
        lock(&self.requests).collected.insert(id, agent);
        // If this link drops too, the outcome stays where it is, and no second copy is stored.
        self.spawn(id, Recovery::Repeat, move |server, cancelled, _| {
            let interest = || match (cancelled.load(Ordering::Relaxed), server.line.is_down()) {
                (_, true) => Interest::Postponed,
                (true, false) => Interest::Cancelled,
                (false, false) => Interest::Waiting,
            };
            let stored = server.predecessor(agent).and_then(|it| it.collect(id, interest));
            stored.unwrap_or_else(|| {
                predecessor::outlast(&attempts::roll(server.store.as_ref(), agent, id), interest);
                Outcome::Unknown("the agent left no result on the host".into())
            })
        });
    }

    fn spawn<F>(self: &Arc<Self>, id: u64, recovery: Recovery, work: F)
    where
        F: FnOnce(&Self, &AtomicBool, Receiver<tunnel::Input>) -> Outcome + Send + 'static,
    {
        let cancelled = Arc::new(AtomicBool::new(false));
        let (sender, input) = mpsc::channel();
        let running =
            Running { recovery, cancelled: cancelled.clone(), input: Some(sender), follower: None };
        {
            let mut requests = lock(&self.requests);
            if requests.running.contains_key(&id) || requests.undelivered.contains_key(&id) {
                return;
            }
            requests.running.insert(id, running);
        }
        let server = self.clone();
        let spawned = std::thread::Builder::new().stack_size(STACK).spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&server, &cancelled, input)));
            let outcome = outcome.unwrap_or_else(|panic| {
                Outcome::Failed(format!("the agent panicked: {}", wire::module::cause(&*panic)))
            });
            server.finish(id, recovery, outcome);
        });
        if let Err(error) = spawned {
            self.finish(
                id,
                recovery,
                Outcome::Failed(format!("the agent is out of threads: {error}")),
            );
        }
    }

    fn finish(&self, id: u64, recovery: Recovery, outcome: Outcome) {
        if !matches!(outcome, Outcome::Answered { .. }) {
            lock(&self.requests).undone.insert(id);
        }
        if recovery == Recovery::Collect {
            lock(&self.requests).undelivered.insert(id, outcome.clone());
        }
        let _ = self.line.event(id, Event::Done(outcome));
        lock(&self.requests).running.remove(&id);
        self.finished.notify_all();
    }
}
