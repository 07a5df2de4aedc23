//! A run's place in the queue of one host.

use std::time::Duration;

use connect::{LinkError, Machine, Session};
use dsl::value::Text;
use engine_core::Fault;
use engine_core::events::{Event, Events};
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep};
use wire::queue::{Answer, Claim, Operation, Request, Run, Turn};

/// How often a waiting run learns who holds the host now. Its own turn wakes it at once.
const NEWS_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub most_waiting: Option<usize>,
    pub deadline: Option<Instant>,
}

pub(super) enum Refusal {
    /// The queue is full, or the wait is over.
    Busy(String),
    Link(LinkError),
}

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Busy(why) => Self::broken(why),
            Refusal::Link(error) => error.into(),
        }
    }
}

pub(super) struct Place {
    pub host: Text,
    pub machine: Machine,
    pub session: Session,
    pub folder: Option<String>,
    pub run: Run,
    pub events: Events,
}

impl Place {
    pub async fn rank(&self) -> Result<String, Refusal> {
        match self.ask(Operation::Identify).await? {
            Answer::Rank(rank) => Ok(rank),
            _ => Err(misfit()),
        }
    }

    pub async fn wait_for_turn(&self, terms: Terms) -> Result<Turn, Refusal> {
        let (host, mut shown, mut patience) = (&self.host, None, Duration::ZERO);
        let tell = |behind| self.events.emit(Event::Queued { host: host.clone(), behind });
        let turn = loop {
            let (run, most_waiting, pace) = (self.run.clone(), terms.most_waiting, sleep(patience));
            let claim = Claim { run, most_waiting, patience, has_held: false };
            let holder = match self.ask(Operation::Take(claim)).await? {
                Answer::Held(turn) => break turn,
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
                self.ask(Operation::Leave { token: self.run.token.clone() }).await?;
                return Err(Refusal::Busy(format!(
                    "Timed out in the queue of {host}. It is held by {holder}."
                )));
            }
            (shown, patience) = (Some(holder), left.unwrap_or(NEWS_INTERVAL).min(NEWS_INTERVAL));
        };
        if shown.is_some() {
            tell(None);
        }
        Ok(turn)
    }

    /// The host reserves the place only for a time once its link has dropped.
    pub fn guard(&self, turn: Turn) -> AbortHandle {
        let (run, patience) = (self.run.clone(), Duration::ZERO);
        let claim = Claim { run, most_waiting: None, patience, has_held: true };
        let take_back = self.request(Operation::Take(claim));
        tokio::spawn(self.session.guard_place(turn, take_back)).abort_handle()
    }

    fn request(&self, operation: Operation) -> Request {
        Request { folder: self.folder.clone(), operation }
    }

    async fn ask(&self, operation: Operation) -> Result<Answer, Refusal> {
        match self.session.queue(self.request(operation)).await.map_err(Refusal::Link)? {
            Answer::Failed(why) => Err(Refusal::Link(LinkError::Failed(why))),
            answer => Ok(answer),
        }
    }
}

fn misfit() -> Refusal {
    Refusal::Link(crate::jobs::misfit())
}
