//! Requests to one user's agent on one host. Each runs at most once, whatever becomes of the link.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use modules::native::Reply;
use modules::protocol::encoding::{decode, encode};
use modules::protocol::{Attempt, Event, Outcome, Recovery, Work};
use modules::{jobs, queue};
use serde::de::DeserializeOwned;

use super::agent::Agent;
use super::call::{Call, Streams};
use super::link::{Link, Ticket};
use super::{LinkError, Result, Target, lock};

/// A request fails once this many young links have dropped under it.
const MAX_DROPS: u32 = 5;
/// The modules through which playbooks change accounts.
const MAY_CHANGE_ACCOUNTS: [&str; 5] = ["user", "group", "command", "shell", "script"];

/// Dropping a request's future cancels the request on the host.
#[derive(Clone)]
pub struct Session {
    login: Arc<Agent>,
    /// The login's own agent, or a become user's.
    agent: Arc<Agent>,
    place: SharedPlace,
}

/// One for all the sessions of a host.
pub(super) type SharedPlace = Arc<Mutex<Option<Arc<Place>>>>;

/// The run's place in a host's queue, which lasts as long as the link that took it.
pub(super) struct Place {
    session: Session,
    request: queue::Request,
    /// That link, or why the place is lost for good.
    held: tokio::sync::Mutex<Result<Option<Arc<Link>>>>,
}

/// A request that was under way when its link dropped.
struct Lost {
    attempt: Attempt,
    link: Arc<Link>,
}

impl Session {
    pub(super) fn new(login: Arc<Agent>, target: &Target, place: SharedPlace) -> Self {
        let escalated = target.escalation.as_ref().map(|escalation| login.escalated(escalation));
        Self { agent: escalated.unwrap_or_else(|| login.clone()), login, place }
    }

    pub async fn run(&self, call: Call) -> Result<Reply> {
        let Call { invocation, streams } = call;
        if MAY_CHANGE_ACCOUNTS.contains(&invocation.module.as_str()) {
            self.login.dismiss_unprivileged().await;
        }
        self.ask(Work::Module(invocation), Recovery::Collect, streams).await
    }

    pub async fn job(&self, request: jobs::Request) -> Result<jobs::Answer> {
        let recovery = if request.is_repeatable() { Recovery::Repeat } else { Recovery::Collect };
        self.ask(Work::Job(request), recovery, Streams::default()).await
    }

    pub async fn queue(&self, request: queue::Request) -> Result<queue::Answer> {
        self.ask(Work::Queue(request), Recovery::Repeat, Streams::default()).await
    }

    /// How to take the run's place in the host's queue back, once the present link has dropped.
    /// From then on no request of any session goes to this host before that one has succeeded.
    pub fn on_reconnect(&self, request: Option<queue::Request>) {
        *lock(&self.place) = request.map(|request| {
            let session = Self { place: Arc::default(), ..self.clone() };
            Arc::new(Place {
                session,
                request,
                held: tokio::sync::Mutex::new(Ok(self.agent.latest_link())),
            })
        });
    }

    /// Whether both reach the same agent.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.agent, &other.agent)
    }

    /// Returns once the present link is down, or at once if there is none.
    pub async fn lost(&self) {
        if let Some(link) = self.agent.latest_link() {
            link.ended().await;
        }
    }

    /// A failure is left for the first task to meet and report.
    pub(super) fn warm(self) {
        if self.agent.link_count() == 0 {
            tokio::spawn(async move { drop(self.agent.link(&self.login).await) });
        }
    }

    async fn link(&self) -> Result<Arc<Link>> {
        let link = self.agent.link(&self.login).await?;
        let place = lock(&self.place).clone();
        if let Some(place) = place {
            place.keep().await?;
        }
        Ok(link)
    }

    async fn ask<T: DeserializeOwned>(
        &self,
        work: Work,
        recovery: Recovery,
        mut streams: Streams,
    ) -> Result<T> {
        let work =
            encode(&work).map_err(|why| failed(format!("The task cannot be encoded: {why}.")))?;
        let (mut lost, mut drops): (Option<Lost>, u32) = (None, 0);
        loop {
            let link = self.link().await?;
            let attempt = match &lost {
                Some(lost) => lost.attempt,
                None => Attempt { agent: link.token, id: self.agent.next_id() },
            };
            let ticket = match lost {
                Some(_) => link.collect(attempt),
                None => link.request(attempt.id, recovery, streams.wants_output(), work.clone()),
            };
            match (follow(ticket, &mut streams).await?, &lost) {
                (Some(Outcome::Answered { answer, pushed }), _) if pushed == streams.pushed => {
                    return decode(&answer)
                        .map_err(|why| failed(format!("The result cannot be decoded: {why}.")));
                }
                (Some(Outcome::Failed(why)), _) => {
                    return Err(failed(format!("The task failed on the host: {why}.")));
                }
                (Some(Outcome::Unknown(why)), Some(lost)) => return Err(lost.unknown(&why, &link)),
                // It never began, or only moved part of a file.
                (Some(_), Some(_)) => {
                    streams.rewind().map_err(failed)?;
                    lost = None;
                }
                (Some(_), None) => {
                    return Err(failed("The host's answer does not fit the task.".into()));
                }
                (None, _) => {
                    self.count_drop(&link, &mut drops)?;
                    if recovery == Recovery::Collect && lost.is_none() {
                        lost = Some(Lost { attempt, link });
                    }
                }
            }
        }
    }

    fn count_drop(&self, link: &Link, drops: &mut u32) -> Result<()> {
        let cause = link.cause();
        if !self.agent.waits_for_host() {
            return Err(LinkError::Unreachable(format!("The link dropped: {cause}.")));
        }
        // A long task may outlive any number of links that each served for a good while.
        let served = link.opened.elapsed() > self.agent.silence_limit() * 4;
        *drops = if served { 1 } else { *drops + 1 };
        if *drops == MAX_DROPS {
            return Err(failed(format!(
                "The outcome of the task is unknown: the link dropped {MAX_DROPS} times ({cause})."
            )));
        }
        Ok(())
    }
}

impl Place {
    // Boxed, because it asks through a session and every session asks it.
    fn keep(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(async {
            let mut held = self.held.lock().await;
            if held.clone()?.is_some_and(|link| link.is_up()) {
                return Ok(());
            }
            let answer = self.session.queue(self.request.clone()).await?;
            *held = answer.into_held().map(|_| self.session.agent.latest_link()).map_err(failed);
            held.clone().map(drop)
        })
    }
}

impl Lost {
    fn unknown(&self, why: &str, successor: &Link) -> LinkError {
        let why = if successor.follows_reboot(&self.link) { "the host has rebooted" } else { why };
        let cause = self.link.cause();
        failed(format!(
            "The outcome of the task is unknown: the link dropped ({cause}), and {why}."
        ))
    }
}

/// Serves a request's events until its outcome comes, or its link drops.
async fn follow(mut ticket: Ticket, streams: &mut Streams) -> Result<Option<Outcome>> {
    while let Some(event) = ticket.next().await {
        match event {
            Event::Done(outcome) => return Ok(Some(outcome)),
            other => streams.serve(other, ticket.link()).await.map_err(failed)?,
        }
    }
    Ok(None)
}

fn failed(message: String) -> LinkError {
    LinkError::Failed(message)
}
