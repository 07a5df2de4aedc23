//! Reads the controller's messages, and gives each request a thread.

use std::collections::{HashMap, HashSet};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use super::attempts::{Ledger, Store};
use super::caller::{Controller, Transfers};
use super::line::{Inbox, Line};
use super::predecessor::Predecessor;
use super::startup::Streams;
use super::{lock, tunnel};
use crate::context::Context;
use crate::native::Reply;
use crate::protocol::encoding::{decode, encode};
use crate::protocol::{
    Attempt, Event, Outcome, Recovery, Request, Start, ToAgent, ToController, Token, Work,
};
use crate::{jobs, native, queue};

/// As much as a main thread gets. Only the pages that are used cost memory.
const STACK: usize = 8 << 20;
/// How long cancelled work gets to stop before the agent leaves without it.
const GRACE: Duration = Duration::from_secs(5);
const PULSE: Duration = Duration::from_millis(50);

struct Server {
    line: Line,
    store: Option<Store>,
    start: Start,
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

pub fn serve(streams: Streams, store: Option<Store>) -> io::Result<()> {
    let line = Line::open(streams)?;
    let mut inbox = Inbox::default();
    let ToAgent::Start(start) = inbox.next(&line)? else {
        return Err(io::Error::other("the controller did not introduce itself"));
    };
    let (transfers, requests, finished) = Default::default();
    let server = Arc::new(Server { line, store, start, transfers, requests, finished });
    server.take_over()?;
    let heard = server.listen(&mut inbox);
    queue::release_all();
    match (&heard, server.line.ledger()) {
        (Err(_), Some(ledger)) => server.finish_alone(ledger),
        _ => server.leave(),
    }
    heard
}

impl Server {
    fn take_over(&self) -> io::Result<()> {
        let boot_id =
            std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
        match self.store.as_ref().map(|store| store.begin(self.start.token)) {
            // The controller notices a dead link first, unless it is the one that died.
            Some(Ok(ledger)) => self.line.watch(ledger, self.start.silence_limit.saturating_mul(4)),
            Some(Err(error)) if error.kind() == io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        // If the link is down already, the first read says so.
        let _ = self.line.send(&ToController::Started { boot_id });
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
                ToAgent::Received(ids) => {
                    let mut requests = lock(&self.requests);
                    ids.iter().for_each(|id| drop(requests.undelivered.remove(id)));
                }
                ToAgent::Piece { transfer, content } => self.transfers.deliver(transfer, content),
                ToAgent::Input { id, port, bytes } => self.with_running(id, |running| {
                    let _ = running.input.as_ref().map(|input| input.send((port, bytes)));
                }),
                // A failed write may come just before a goodbye that is still worth reading.
                ToAgent::Ping => drop(self.line.send(&ToController::Pong)),
                ToAgent::Goodbye => return Ok(()),
                ToAgent::Start(_) => return Err(io::Error::other("the controller started twice")),
            }
        }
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

    fn collect(self: &Arc<Self>, attempt: Attempt) {
        // Not `Repeat`, whose cancellation at a second drop would be passed on to the work.
        self.spawn(attempt.id, Recovery::Collect, move |server, cancelled, _| {
            match server.predecessor(attempt.agent) {
                Some(predecessor) => predecessor.collect(attempt.id, cancelled),
                None => Outcome::Unknown("the agent left no result".into()),
            }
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
                Outcome::Failed(format!("the agent panicked: {}", native::cause(&*panic)))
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

    fn perform(
        &self,
        request: Request,
        cancelled: &AtomicBool,
        input: Receiver<tunnel::Input>,
    ) -> Result<Outcome, String> {
        let Request { id, wants_output, work, .. } = request;
        let (line, transfers) = (&self.line, &self.transfers);
        let (pushed, interrupted) = Default::default();
        let caller =
            Controller { id, line, transfers, cancelled, wants_output, pushed, interrupted };
        let work = decode(&work).map_err(|why| format!("the request cannot be decoded: {why}"))?;
        let answer = match work {
            Work::Module(task) => {
                let reply = native::run(&Context::new(&task, &caller, cancelled));
                if matches!(reply, Reply::Declined(_)) {
                    lock(&self.requests).undone.insert(id);
                }
                encode(&reply)
            }
            Work::Job(request) => encode(&jobs::handle(request, cancelled)),
            Work::Queue(request) => encode(&queue::handle(request, cancelled)),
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

    fn finish(&self, id: u64, recovery: Recovery, outcome: Outcome) {
        if recovery == Recovery::Collect {
            let mut requests = lock(&self.requests);
            if !matches!(outcome, Outcome::Answered { .. }) {
                requests.undone.insert(id);
            }
            requests.undelivered.insert(id, outcome.clone());
        }
        let _ = self.line.event(id, Event::Done(outcome));
        lock(&self.requests).running.remove(&id);
        self.finished.notify_all();
    }

    /// Stops all work, and leaves nothing behind.
    fn leave(&self) {
        self.transfers.abandon();
        let mut requests = lock(&self.requests);
        requests.running.values_mut().for_each(Running::cancel);
        drop(self.finished.wait_timeout_while(requests, GRACE, |left| !left.running.is_empty()));

        self.line.ledger().map(Ledger::remove);
        if let Some(store) = &self.store {
            self.start.predecessors.iter().for_each(|token| store.folder(*token).remove_if_dead());
            store.prune();
        }
    }

    /// With the link gone, lets the work end and stores its outcomes for a successor.
    fn finish_alone(&self, ledger: &Ledger) {
        self.line.hang_up();
        self.transfers.abandon();
        let mut unstored: HashSet<u64> = {
            let requests = &mut *lock(&self.requests);
            let (kept, dropped): (Vec<_>, Vec<_>) =
                requests.running.iter_mut().partition(|(_, it)| it.recovery == Recovery::Collect);
            dropped.into_iter().for_each(|(_, running)| running.cancel());
            kept.into_iter().map(|(id, _)| id).chain(requests.undelivered.keys()).copied().collect()
        };
        // If a write fails, the successor finds nothing and says that the outcome is unknown.
        let _ = ledger.write_held(&Vec::from_iter(unstored.iter().copied()));
        let hung_up = Instant::now();
        loop {
            ledger.pulse();
            let mut requests = lock(&self.requests);
            for (id, outcome) in requests.undelivered.drain() {
                let _ = ledger.write_outcome(id, &outcome);
                unstored.remove(&id);
            }
            if unstored.is_empty() && (requests.running.is_empty() || hung_up.elapsed() > GRACE) {
                return;
            }
            let unwanted = requests.running.iter_mut().filter(|(id, _)| ledger.is_cancelled(**id));
            unwanted.for_each(|(_, running)| running.cancel());
            drop(self.finished.wait_timeout(requests, PULSE));
        }
    }
}
