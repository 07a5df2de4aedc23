//! Answers that an agent gives before their turn, so that many tasks cost one round trip.
//!
//! Early requests trail a real one, their [`Lead`]. The agent runs them in order, and stops at the
//! first that would do more than look. An answer is used once, for the very same request, and
//! only while it is fresh and nothing has stirred the [`Calm`].

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use engine_core::lock;
use engine_core::trail::digest;
use serde_bytes::ByteBuf;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};
use wire::invocation::Invocation;
use wire::module::Reply;
use wire::protocol::encoding::{decode, encode};
use wire::protocol::{Event, Outcome, Recovery, Request, Work};

use crate::Target;
use crate::calm::{Calm, Moment, Stir};
use crate::link::{Link, Ticket};

/// How old an answer may be when it is used.
const FRESH: Duration = Duration::from_secs(2);
/// How many early requests an agent may be sent before any has been of use. Each that is, and
/// each real one, earns more, so guessing wrong costs a bounded share of the work.
const CREDIT: u32 = 128;

/// What one agent has been asked early.
#[derive(Default)]
pub(crate) struct EarlyAnswers(Mutex<Asked>);

#[derive(Default)]
struct Asked {
    /// By the digest of the request as it will be made at its turn.
    expected: HashMap<u128, Expected>,
    debt: u32,
}

struct Expected {
    wake: Arc<Wake>,
    sent: Instant,
    progress: watch::Receiver<Progress>,
    cancels: DropGuard,
}

enum Progress {
    /// A request before it has not been answered.
    Queued,
    Begun,
    Answered(Answer),
}

#[derive(Clone)]
struct Answer {
    reply: ByteBuf,
    log_line: Option<String>,
    arrived: Instant,
}

/// What the requests behind one lead have in common.
pub(crate) struct Wake {
    link: Arc<Link>,
    calm: Arc<Calm>,
    /// That at which their answers hold.
    moment: Mutex<Moment>,
}

/// A real request that is on its way to a distant host. It does not keep the agent in use.
pub struct Lead {
    target: Arc<Target>,
    answers: Arc<EarlyAnswers>,
    wake: Arc<Wake>,
    ids: Arc<AtomicU64>,
    last: u64,
    awaited: mpsc::UnboundedSender<Awaited>,
}

type Awaited = (Ticket, CancellationToken, watch::Sender<Progress>);

impl EarlyAnswers {
    /// What [`Self::take`] knows a request by, if there is anything to take.
    pub fn key(&self, invocation: &Invocation) -> Option<u128> {
        let mut asked = lock(&self.0);
        if !wire::catalog::can_be_early(invocation) {
            // It is sure to stir.
            asked.expected.clear();
        }
        (!asked.expected.is_empty()).then(|| digest(invocation))
    }

    /// The encoded reply to a request, if that was asked early and the reply still holds.
    pub async fn take(&self, key: u128) -> Option<ByteBuf> {
        let Expected { wake, mut progress, cancels: _cancels, .. } =
            lock(&self.0).expected.remove(&key)?;
        wake.holds().then_some(())?;
        // Once it has begun it is as good as a new one, but a wrong guess before it may hang.
        timeout(FRESH, progress.wait_for(|it| !matches!(it, Progress::Queued))).await.ok()?.ok()?;
        let answer = awaited(progress).await?;
        (wake.holds() && answer.arrived.elapsed() < FRESH).then_some(())?;
        answer.log_line.into_iter().for_each(|line| wake.link.log(line));
        self.earn(2);
        Some(answer.reply)
    }

    fn earn(&self, credit: u32) {
        let debt = &mut lock(&self.0).debt;
        *debt = debt.saturating_sub(credit);
    }
}

impl Wake {
    fn holds(&self) -> bool {
        self.link.takes_tasks() && *lock(&self.moment) == self.calm.now()
    }

    /// Counts what the lead itself has done, which those behind it have seen.
    pub fn outlast(&self, stir: Stir) {
        let mut moment = lock(&self.moment);
        drop(stir);
        *moment = moment.next();
    }
}

impl Lead {
    /// The request `id` on `link`, whose agent takes its ids from `ids`.
    pub(crate) fn new(
        target: Arc<Target>,
        (answers, ids): (Arc<EarlyAnswers>, Arc<AtomicU64>),
        (link, id): (Arc<Link>, u64),
        calm: &Arc<Calm>,
    ) -> (Self, Arc<Wake>) {
        answers.earn(1);
        let wake = Arc::new(Wake { link, calm: calm.clone(), moment: calm.now().into() });
        let (awaited, tickets) = mpsc::unbounded_channel();
        tokio::spawn(collect(tickets));
        (Self { target, answers, wake: wake.clone(), ids, last: id, awaited }, wake)
    }

    pub fn target(&self) -> &Arc<Target> {
        &self.target
    }

    /// Whether anything more is worth asking.
    pub fn is_open(&self) -> bool {
        self.wake.holds() && !self.awaited.is_closed() && lock(&self.answers.0).debt < CREDIT
    }

    /// The answer to a request that has trailed an earlier lead, and so is here or close behind.
    pub fn hear(&self, request: &Invocation) -> impl Future<Output = Option<Reply>> + use<> {
        let asked = lock(&self.answers.0);
        let is_earlier = |it: &&Expected| it.wake.holds() && !Arc::ptr_eq(&it.wake, &self.wake);
        let progress = asked.expected.get(&digest(request)).filter(is_earlier);
        let progress = progress.map(|it| it.progress.clone());
        async { decode(&timeout(FRESH, awaited(progress?)).await.ok()??.reply).ok() }
    }

    /// Asks now what a later task is thought to ask.
    pub fn ask(&mut self, mut invocation: Invocation) {
        let (key, is_open) = (digest(&invocation), self.is_open());
        let mut asked = lock(&self.answers.0);
        asked.expected.retain(|_, it| it.wake.holds() && it.sent.elapsed() < FRESH);
        if !is_open || asked.expected.contains_key(&key) {
            return;
        }
        invocation.is_early = true;
        // The checksum tells whether the host has a file, and the task may never run.
        invocation.attachments.iter_mut().for_each(|attachment| attachment.inline = None);
        let Ok(work) = encode(&Work::Module(invocation.into())) else { return };
        let (id, wake) = (self.ids.fetch_add(1, Relaxed), self.wake.clone());
        let (after, recovery) = (Some(std::mem::replace(&mut self.last, id)), Recovery::Abandon);
        let ticket = wake.link.request(Request { id, after, recovery, wants_output: false, work });
        let ((news, progress), unwanted) =
            (watch::channel(Progress::Queued), CancellationToken::new());
        let cancels = unwanted.clone().drop_guard();
        asked.expected.insert(key, Expected { wake, sent: Instant::now(), progress, cancels });
        asked.debt += 1;
        let _ = self.awaited.send((ticket, unwanted, news));
    }
}

/// Passes the answers on, and cancels all that is left at the first that does not come.
async fn collect(mut tickets: mpsc::UnboundedReceiver<Awaited>) -> Option<()> {
    loop {
        let (mut ticket, unwanted, news) = tickets.recv().await?;
        news.send_replace(Progress::Begun);
        let answer = unwanted.run_until_cancelled(answer_of(&mut ticket)).await??;
        news.send_replace(Progress::Answered(answer));
    }
}

async fn awaited(mut progress: watch::Receiver<Progress>) -> Option<Answer> {
    loop {
        if let Progress::Answered(answer) = &*progress.borrow_and_update() {
            return Some(answer.clone());
        }
        progress.changed().await.ok()?;
    }
}

async fn answer_of(ticket: &mut Ticket) -> Option<Answer> {
    let Event::Quiet { log_line } = ticket.next().await? else { return None };
    let Event::Done(Outcome::Answered { answer, .. }) = ticket.next().await? else { return None };
    Some(Answer { reply: answer, log_line, arrived: Instant::now() })
}
