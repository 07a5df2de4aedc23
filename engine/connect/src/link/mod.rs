//! One live agent process: many requests at once over one channel.

mod outbox;
mod pump;
mod renewal;
pub mod tunnel;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Once, OnceLock};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::transport::Channel;
use engine_core::lock;
use outbox::Outgoing;
use renewal::Age;
use wire::protocol::{Attempt, Event, Recovery, Request, Start, ToAgent, Token, Urgency};
use wire::queue::{self, Turn};

pub use outbox::Outbox;

/// Events that may wait for one request. Past that, the agent has to wait.
const EVENTS: usize = 64;
/// Chunks that may wait to be written.
const ROOM: usize = 8;
/// The agent gives cancelled work five seconds to stop.
const STOPPING: Duration = Duration::from_secs(7);

pub struct Link {
    pub token: Token,
    silence_limit: Duration,
    greeted: OnceLock<Instant>,
    /// The shortest time in which its agent has answered anything.
    quickest: Mutex<Option<Duration>>,
    outbox: mpsc::UnboundedSender<Outgoing>,
    room: Arc<Semaphore>,
    requests: Mutex<Requests>,
    boot_id: OnceLock<String>,
    enlisted: Once,
    /// Why the link went down.
    cause: OnceLock<String>,
    /// The goodbye has been written.
    flushed: CancellationToken,
    ended: CancellationToken,
}

#[derive(Default)]
struct Requests {
    /// Those that the agent has not finished. One that was cancelled has no listener.
    open: HashMap<u64, Open>,
    /// Outcomes that the agent is yet to be told have arrived.
    received: Vec<u64>,
    /// An outcome may then arrive with nobody to note it, so no more receipts are sent.
    interrupted: bool,
    age: Age,
    /// If its agent has taken the run's place in the host queue, how to take that back.
    place: Option<queue::Request>,
}

struct Open {
    events: mpsc::Sender<Event>,
    recovery: Recovery,
    sent: Instant,
    /// What may still come after a cancellation, in bytes.
    allowance: usize,
}

impl Link {
    /// A link that has no channel yet. It can take requests already.
    pub fn new(start: Start) -> (Arc<Self>, Outbox) {
        let (outbox, outgoing) = mpsc::unbounded_channel();
        let link = Arc::new(Self {
            token: start.token,
            silence_limit: start.silence_limit,
            greeted: OnceLock::new(),
            quickest: Mutex::default(),
            outbox,
            room: Arc::new(Semaphore::new(ROOM)),
            requests: Mutex::default(),
            boot_id: OnceLock::new(),
            enlisted: Once::new(),
            cause: OnceLock::new(),
            flushed: CancellationToken::new(),
            ended: CancellationToken::new(),
        });
        link.send(ToAgent::Start(start));
        (link.clone(), Outbox::new(link, outgoing))
    }

    /// `unread` is what has been read from the channel past the agent's greeting.
    pub fn start(outbox: Outbox, channel: Channel, unread: Vec<u8>) -> Arc<Self> {
        let link = outbox.link.clone();
        link.greeted.get_or_init(Instant::now);
        tokio::spawn(pump::run(outbox, channel, unread));
        link
    }

    pub fn was_greeted(&self) -> bool {
        self.greeted.get().is_some()
    }

    /// Whether it has lasted too long for a fault that strikes every link to have ended it.
    pub fn has_served(&self) -> bool {
        self.greeted.get().is_some_and(|greeted| greeted.elapsed() > self.silence_limit * 4)
    }

    /// No less than the network takes, once anything has been answered.
    pub fn round_trip(&self) -> Option<Duration> {
        *lock(&self.quickest)
    }

    fn note_answer_to(&self, sent: Instant) {
        let (quickest, time) = (&mut *lock(&self.quickest), sent.elapsed());
        *quickest = Some(quickest.map_or(time, |so_far| so_far.min(time)));
    }

    pub fn log(&self, line: String) {
        self.send(ToAgent::Log(line));
    }

    pub fn request(self: &Arc<Self>, request: Request) -> Ticket {
        self.open(request.id, request.recovery, ToAgent::Request(request))
    }

    pub fn collect(self: &Arc<Self>, attempt: Attempt) -> Ticket {
        self.open(attempt.id, Recovery::Collect, ToAgent::Collect(attempt))
    }

    /// The ticket is answered once the tasks that are cancelled from now on have stopped.
    pub fn interrupt(self: &Arc<Self>, id: u64, urgency: Urgency) -> Ticket {
        lock(&self.requests).interrupted = true;
        self.open(id, Recovery::Abandon, ToAgent::Interrupt { id, urgency })
    }

    /// Has every later task hold the run's place in the host queue.
    pub fn enlist(&self, turn: Turn) {
        self.enlisted.call_once(|| self.send(ToAgent::Enlist(turn)));
    }

    fn open(self: &Arc<Self>, id: u64, recovery: Recovery, message: ToAgent) -> Ticket {
        let (sender, events) = mpsc::channel(EVENTS);
        let mut requests = lock(&self.requests);
        let was_sent = self.is_up() && requests.age != Age::Dismissed;
        if was_sent {
            requests.open.insert(
                id,
                Open {
                    events: sender,
                    recovery,
                    sent: Instant::now(),
                    allowance: pump::AFTER_CANCEL,
                },
            );
            self.send(message);
        }
        Ticket { link: self.clone(), id, recovery, events, was_sent }
    }

    fn send(&self, message: ToAgent) {
        let _ = self.outbox.send((message, None));
    }

    /// Bulk data takes a permit from here first, so that little of it is ever in memory.
    pub fn room(&self) -> Arc<Semaphore> {
        self.room.clone()
    }

    pub fn send_in(&self, room: OwnedSemaphorePermit, message: ToAgent) {
        let _ = self.outbox.send((message, Some(room)));
    }

    pub fn is_up(&self) -> bool {
        !self.ended.is_cancelled()
    }

    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }

    pub fn cause(&self) -> &str {
        self.cause.get().map_or("the agent broke the protocol", String::as_str)
    }

    /// Whether the host has rebooted since `earlier` was up.
    pub fn follows_reboot(&self, earlier: &Self) -> bool {
        self.boot_id.get().zip(earlier.boot_id.get()).is_some_and(|(now, then)| now != then)
    }

    /// Ends the agent, and returns once nothing that it ran for a task is left running.
    /// An idle agent needs no watching, so it is waited for only as long as `patience`.
    pub async fn close(&self, patience: Duration) {
        let busy = self.is_busy();
        self.say_goodbye();
        let _ = timeout(STOPPING, self.flushed.cancelled()).await;
        let _ = timeout(if busy { STOPPING } else { patience }, self.ended()).await;
    }

    pub fn is_busy(&self) -> bool {
        lock(&self.requests).open.values().any(|open| open.recovery != Recovery::Abandon)
    }

    pub fn say_goodbye(&self) {
        self.send(ToAgent::Goodbye);
    }

    /// Wakes everyone who waits on the link.
    fn end(&self, cause: String) {
        let _ = self.cause.set(cause);
        let mut requests = lock(&self.requests);
        self.ended.cancel();
        self.flushed.cancel();
        self.room.close();
        requests.open.clear();
    }
}

/// One request's events. Dropping it before the last one cancels the request.
pub struct Ticket {
    link: Arc<Link>,
    id: u64,
    recovery: Recovery,
    events: mpsc::Receiver<Event>,
    was_sent: bool,
}

impl Ticket {
    /// `None` if the link has dropped.
    pub async fn next(&mut self) -> Option<Event> {
        self.events.recv().await
    }

    /// False if the link was down already.
    pub fn was_sent(&self) -> bool {
        self.was_sent
    }

    pub fn attempt(&self) -> Attempt {
        Attempt { agent: self.link.token, id: self.id }
    }

    pub fn link(&self) -> &Arc<Link> {
        &self.link
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut requests = lock(&self.link.requests);
        if requests.open.contains_key(&self.id) {
            self.link.send(ToAgent::Cancel(self.id));
        } else if self.recovery == Recovery::Collect && self.link.is_up() && !requests.interrupted {
            // No sooner: an outcome that both sides had let go of would look like work never begun.
            requests.received.push(self.id);
        }
    }
}
