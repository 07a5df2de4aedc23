//! One request, from its sending to its answer. It runs at most once, whatever becomes of the link.

use std::sync::Arc;

use modules::protocol::encoding::{decode, encode};
use modules::protocol::{Attempt, Event, Outcome, Recovery, Request, Work};
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use super::Session;
use crate::connection::call::Streams;
use crate::connection::link::{Link, Ticket};
use crate::connection::trail::{Footprint, Recalled};
use crate::connection::{LinkError, Result};

/// A request fails once this many young links have dropped under it.
const MAX_DROPS: u32 = 5;

pub struct Exchange {
    work: ByteBuf,
    recovery: Recovery,
    streams: Streams,
    sent: Option<Ticket>,
    /// The link that dropped under it, and its name there.
    lost: Option<(Arc<Link>, Attempt)>,
    drops: u32,
    footprint: Option<Footprint>,
    /// Whether the journal must know of it before it leaves.
    may_change_host: bool,
}

impl Exchange {
    pub fn new(work: &Work, recovery: Recovery, streams: Streams) -> Result<Self> {
        let (kind, may_change_host) = describe(work, recovery, &streams);
        let footprint = kind.and_then(Footprint::next);
        let work =
            encode(work).map_err(|why| failed(format!("The task cannot be encoded: {why}.")))?;
        Ok(Self {
            work,
            recovery,
            streams,
            sent: None,
            lost: None,
            drops: 0,
            footprint,
            may_change_host,
        })
    }

    pub fn is_sent(&self) -> bool {
        self.sent.is_some()
    }

    /// Whether an earlier run has made this request.
    pub fn is_recalled(&self) -> bool {
        self.footprint.as_ref().is_some_and(|footprint| footprint.recalled.is_some())
    }

    /// The answer that an earlier run had, or was waiting for. With none, the request is to be sent.
    async fn recall(&mut self, session: &Session) -> Result<Option<Vec<u8>>> {
        let Some(footprint) = &mut self.footprint else { return Ok(None) };
        let outcome = match footprint.recalled.take() {
            None => return Ok(None),
            Some(Recalled::Answered(answer)) => return Ok(Some(answer)),
            Some(Recalled::Sent(None)) => None,
            Some(Recalled::Sent(Some(attempt))) => {
                session.link().await?.collect(attempt).next().await
            }
        };
        match outcome {
            Some(Event::Done(Outcome::Answered { answer, .. })) => {
                footprint.note(Recalled::Answered(answer.to_vec()));
                Ok(Some(answer.into_vec()))
            }
            Some(Event::Done(Outcome::NotBegun | Outcome::Interrupted)) => Ok(None),
            _ => footprint.allow_repeat().map(|()| None),
        }
    }

    /// Sends it now, to be run when the request `after` has been done. Gives its id.
    pub fn send_ahead(&mut self, session: &Session, link: &Arc<Link>, after: Option<u64>) -> u64 {
        self.sent.insert(self.send(session, link, after)).attempt().id
    }

    pub async fn answer<T: DeserializeOwned>(mut self, session: &Session) -> Result<T> {
        let read = |answer: &[u8]| {
            decode(answer).map_err(|why| failed(format!("The result cannot be decoded: {why}.")))
        };
        if self.is_recalled()
            && let Some(answer) = Box::pin(self.recall(session)).await?
        {
            return read(&answer);
        }
        loop {
            let may_be_held_back = self.is_sent() || self.lost.is_some();
            let mut ticket = match self.sent.take() {
                Some(ticket) => ticket,
                None => session.link().await.map(|link| self.send(session, &link, None))?,
            };
            match (self.follow(&mut ticket).await?, &self.lost) {
                (Some(Outcome::Answered { answer, pushed }), _)
                    if pushed == self.streams.pushed =>
                {
                    // Before the ticket is dropped, which lets the agent forget it.
                    self.footprint
                        .iter()
                        .for_each(|it| it.note(Recalled::Answered(answer.to_vec())));
                    return read(&answer);
                }
                (Some(Outcome::Failed(why)), _) => {
                    return Err(failed(format!("The task failed on the host: {why}.")));
                }
                (Some(Outcome::Unknown(why)), Some((lost, _))) => {
                    let why = if ticket.link().follows_reboot(lost) {
                        "the host has rebooted"
                    } else {
                        &why
                    };
                    return Err(unknown(&format!("({}), and {why}", lost.cause())));
                }
                // It never began, or only moved part of a file.
                (Some(_), _) if may_be_held_back => {
                    self.streams.rewind().map_err(failed)?;
                    self.lost = None;
                }
                (Some(_), _) => {
                    return Err(failed("The host's answer does not fit the task.".into()));
                }
                (None, _) => self.note_drop(session, &ticket)?,
            }
        }
    }

    fn send(&self, session: &Session, link: &Arc<Link>, after: Option<u64>) -> Ticket {
        if let Some((_, attempt)) = self.lost {
            return link.collect(attempt);
        }
        let (id, wants_output) = (session.agent.next_id(), self.streams.wants_output());
        if let Some(footprint) = self.footprint.as_ref().filter(|_| self.may_change_host) {
            footprint.note(Recalled::Sent(Some(Attempt { agent: link.token, id })));
        }
        link.request(Request {
            id,
            after,
            recovery: self.recovery,
            wants_output,
            work: self.work.clone(),
        })
    }

    /// Serves its events until the outcome comes, or the link drops.
    async fn follow(&mut self, ticket: &mut Ticket) -> Result<Option<Outcome>> {
        while let Some(event) = ticket.next().await {
            match event {
                Event::Done(outcome) => return Ok(Some(outcome)),
                other => self.streams.serve(other, ticket.link()).await.map_err(failed)?,
            }
        }
        Ok(None)
    }

    fn note_drop(&mut self, session: &Session, ticket: &Ticket) -> Result<()> {
        let link = ticket.link();
        // Only what is harmless to repeat is sent to an agent that has not greeted yet.
        if !link.was_greeted() {
            return Ok(());
        }
        if !session.agent.waits_for_host() {
            return Err(LinkError::Unreachable(format!("The link dropped: {}.", link.cause())));
        }
        // A long task may outlive any number of links that each served for a good while.
        self.drops = if link.has_served() { 1 } else { self.drops + 1 };
        if self.drops == MAX_DROPS {
            return Err(unknown(&format!("{MAX_DROPS} times ({})", link.cause())));
        }
        if self.recovery == Recovery::Collect && ticket.was_sent() {
            self.lost.get_or_insert_with(|| (link.clone(), ticket.attempt()));
        }
        Ok(())
    }
}

/// What the journal calls the request, if it keeps its answer, and whether it may change the host.
fn describe<'a>(work: &'a Work, recovery: Recovery, streams: &Streams) -> (Option<&'a str>, bool) {
    let is_once = recovery == Recovery::Collect;
    match work {
        // The answer would be of no use without the file that came with it.
        Work::Module(_) if streams.is_fetching() => (None, false),
        Work::Module(it) => (Some(&it.module), !super::ONLY_READ.contains(&it.module.as_str())),
        Work::Job(_) => (Some(if is_once { "job change" } else { "job question" }), is_once),
        _ => (None, false),
    }
}

fn failed(message: String) -> LinkError {
    LinkError::Failed(message)
}

fn unknown(how: &str) -> LinkError {
    failed(format!("The outcome of the task is unknown: the link dropped {how}."))
}
