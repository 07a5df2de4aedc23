//! A run's place in the queue of one host.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use dsl::value::Text;
use futures_util::FutureExt;
use modules::queue::{Answer, Claim, Operation, Request, Run};
use tokio::sync::Mutex;
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep, timeout};

use crate::connection::{LinkError, Session};
use crate::events::{Event, Events};

/// How often a waiting run learns who holds the host now. Its own turn wakes it at once.
const NEWS_INTERVAL: Duration = Duration::from_secs(2);
const LEAVE_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub most_waiting: Option<usize>,
    pub deadline: Option<Instant>,
}

pub(super) enum Refusal {
    /// The queue is full, or the wait is over.
    Busy(String),
    Failed(String),
    Unreachable(String),
}

impl From<LinkError> for Refusal {
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::Unreachable(why) => Self::Unreachable(why),
            LinkError::Failed(why) => Self::Failed(why),
        }
    }
}

pub(super) struct Place {
    host: Text,
    session: Session,
    folder: Option<String>,
    run: Run,
    events: Events,
    /// What went wrong before the host's first task, for that task to report.
    postponed: Mutex<Option<Refusal>>,
    /// Set once the run has its turn.
    watcher: OnceLock<AbortHandle>,
}

impl Place {
    pub fn new(host: Text, session: Session, folder: Option<String>, run: Run, events: Events) -> Arc<Self> {
        let (postponed, watcher) = Default::default();
        Arc::new(Self { host, session, folder, run, events, postponed, watcher })
    }

    pub fn is_held(&self) -> bool {
        self.watcher.get().is_some()
    }

    pub async fn rank(&self) -> Option<String> {
        let refusal = match self.ask(Operation::Identify).await {
            Ok(Answer::Rank(rank)) => return Some(rank),
            Ok(_) => misfit(),
            Err(refusal) => refusal,
        };
        self.postpone(refusal).await;
        None
    }

    pub async fn postpone(&self, refusal: Refusal) {
        *self.postponed.lock().await = Some(refusal);
    }

    pub async fn is_postponed(&self) -> bool {
        self.postponed.lock().await.is_some()
    }

    pub async fn hold(&self, terms: Terms) -> Result<(), Refusal> {
        let mut postponed = self.postponed.lock().await;
        if let Some(refusal) = postponed.take() {
            return Err(refusal);
        } else if !self.is_held() {
            self.wait_for_turn(terms).await?;
            self.watcher.get_or_init(|| self.guard());
        }
        Ok(())
    }

    pub async fn leave(&self) {
        self.watcher.get().map(AbortHandle::abort);
        self.session.on_reconnect(None);
        let is_linked = self.session.lost().now_or_never().is_none();
        if is_linked {
            let leave = Operation::Leave { token: self.run.token.clone() };
            let _ = timeout(LEAVE_PATIENCE, self.ask(leave)).await;
        }
    }

    async fn wait_for_turn(&self, terms: Terms) -> Result<(), Refusal> {
        let (host, mut shown, mut patience) = (&self.host, None, Duration::ZERO);
        let tell = |behind| self.events.emit(Event::Queued { host: host.clone(), behind });
        loop {
            let (run, most_waiting, pace) = (self.run.clone(), terms.most_waiting, sleep(patience));
            let claim = Claim { run, most_waiting, patience, has_held: false };
            let holder = match self.ask(Operation::Take(claim)).await? {
                Answer::Held => break,
                Answer::Waiting { holder, .. } => holder.to_string(),
                Answer::Full { holder, waiting } => {
                    return Err(Refusal::Busy(format!(
                        "The queue of {host} is full ({waiting} waiting). It is held by {holder}."
                    )));
                }
                _ => return Err(misfit()),
            };
            if shown.as_ref() != Some(&holder) {
                tell(Some(holder.clone()));
            }
            pace.await;
            let left = terms.deadline.map(|end| end.saturating_duration_since(Instant::now()));
            if left == Some(Duration::ZERO) {
                self.leave().await;
                return Err(Refusal::Busy(format!(
                    "Timed out in the queue of {host}. It is held by {holder}."
                )));
            }
            (shown, patience) = (Some(holder), left.unwrap_or(NEWS_INTERVAL).min(NEWS_INTERVAL));
        }
        if shown.is_some() {
            tell(None);
        }
        Ok(())
    }

    /// A place lasts as long as its link. So each later link must take it back before it does
    /// anything else, and the next is made at once, not only when the host has a task.
    fn guard(&self) -> AbortHandle {
        let (run, patience) = (self.run.clone(), Duration::ZERO);
        let claim = Claim { run, most_waiting: None, patience, has_held: true };
        self.session.on_reconnect(Some(self.request(Operation::Take(claim))));
        let (session, any_request) = (self.session.clone(), self.request(Operation::Identify));
        let watch = async move {
            loop {
                session.lost().await;
                if session.queue(any_request.clone()).await.is_err() {
                    break;
                }
            }
        };
        tokio::spawn(watch).abort_handle()
    }

    fn request(&self, operation: Operation) -> Request {
        Request { folder: self.folder.clone(), operation }
    }

    async fn ask(&self, operation: Operation) -> Result<Answer, Refusal> {
        match self.session.queue(self.request(operation)).await? {
            Answer::Failed(why) => Err(Refusal::Failed(why)),
            answer => Ok(answer),
        }
    }
}

fn misfit() -> Refusal {
    crate::jobs::misfit().into()
}
