//! One request, from its sending to its answer. It runs at most once, whatever becomes of the link.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;
use wire::module::Reply;
use wire::protocol::encoding::{decode, encode};
use wire::protocol::{Attempt, Event, Outcome, Recovery, Request, Work};

use super::{Footprint, Session};
use crate::call::Streams;
use crate::calm::Stir;
use crate::early::Wake;
use crate::link::{Link, Ticket};
use crate::{LinkError, Prospect, Result};

/// A request fails once this many young links have dropped under it.
const MAX_DROPS: u32 = 5;
/// Or once this many agents have turned it away, which tasks of other hosts can bring about.
const MAX_RENEWALS: u32 = 100;

pub struct Exchange {
    work: ByteBuf,
    recovery: Recovery,
    streams: Streams,
    sent: Option<Ticket>,
    /// The link that dropped under it, and its name there.
    lost: Option<(Arc<Link>, Attempt)>,
    drops: u32,
    footprint: Option<Footprint>,
    /// What an early answer to it is known by, if there may be one.
    key: Option<u128>,
    is_native: bool,
    /// Set from the sending of a module's request until the agent says that it has only looked.
    stir: Option<Stir>,
    /// The early requests behind it.
    pub wake: Option<Arc<Wake>>,
}

impl Exchange {
    pub fn new(
        session: &Session,
        work: &Work,
        recovery: Recovery,
        streams: Streams,
    ) -> Result<Self> {
        let footprint = Footprint::of(&session.addressee, work, &streams);
        let (key, is_native) = match work {
            Work::Module(it) => (session.agent.early.key(it), it.python.is_none()),
            _ => (None, false),
        };
        let work =
            encode(work).map_err(|why| failed(format!("The task cannot be encoded: {why}.")))?;
        let (sent, lost, drops, stir, wake) = Default::default();
        Ok(Self {
            work,
            recovery,
            streams,
            sent,
            lost,
            drops,
            footprint,
            key,
            is_native,
            stir,
            wake,
        })
    }

    /// The reply, if it has been had early. The journal gets it as it would any other.
    pub async fn early_reply(&mut self, session: &Session) -> Option<Reply> {
        let key = self.key.take().filter(|_| !self.is_sent() && !self.has_past())?;
        let answer = session.agent.early.take(key).await?;
        let reply = decode(&answer).ok()?;
        if let Some(footprint) = &self.footprint {
            footprint.note_sent(None);
            footprint.note_answer(&answer);
        }
        session.traffic.note_early_answer();
        Some(reply)
    }

    /// Whether its answer ends its work, so that what follows it on the host sees all of that.
    pub fn can_lead(&self) -> bool {
        self.is_native && self.lost.is_none() && !self.streams.is_fetching()
    }

    pub fn is_sent(&self) -> bool {
        self.sent.is_some()
    }

    /// Whether it must wait for a look at what an earlier run did.
    pub fn has_past(&self) -> bool {
        !self.is_sent() && self.footprint.as_ref().is_some_and(Footprint::has_past)
    }

    /// Sends it now, to be run when the request `after` has been done. Gives its id.
    pub fn send_ahead(&mut self, session: &Session, link: &Arc<Link>, after: Option<u64>) -> u64 {
        let ticket = self.send(session, link, after);
        self.sent.insert(ticket).attempt().id
    }

    pub async fn answer<T: DeserializeOwned>(self, session: &Session) -> Result<T> {
        self.answer_keeping(session, |_| true).await
    }

    /// The journal gets the answer only if it `is_final`. A resumed run asks again for any other.
    pub async fn answer_keeping<T: DeserializeOwned>(
        mut self,
        session: &Session,
        is_final: fn(&T) -> bool,
    ) -> Result<T> {
        let read = |answer: &[u8]| {
            decode(answer).map_err(|why| failed(format!("The result cannot be decoded: {why}.")))
        };
        if self.has_past()
            && let Some(footprint) = &self.footprint
            && let Some(answer) = Box::pin(footprint.recall(session)).await?
        {
            return read(&answer);
        }
        let mut renewals = 0..MAX_RENEWALS;
        loop {
            let may_be_held_back = self.is_sent() || self.lost.is_some();
            let mut ticket = match self.sent.take() {
                Some(ticket) => ticket,
                None => {
                    let link = session.link().await?;
                    let ticket = self.send(session, &link, None);
                    session.traffic.note_round_trip();
                    self.wake =
                        self.can_lead().then(|| session.lead(&link, ticket.attempt().id)).flatten();
                    ticket
                }
            };
            match (self.follow(&mut ticket).await?, &self.lost) {
                (Some(Outcome::Answered { answer, pushed }), _)
                    if pushed == self.streams.pushed =>
                {
                    let value = read(&answer)?;
                    if let Some((wake, stir)) =
                        self.wake.take().and_then(|it| Some((it, self.stir.take()?)))
                    {
                        wake.outlast(stir);
                    }
                    // Before the ticket is dropped, which lets the agent forget it.
                    if let Some(footprint) = self.footprint.as_ref().filter(|_| is_final(&value)) {
                        footprint.note_answer(&answer);
                    }
                    return Ok(value);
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
                // Its agent has asked to be replaced.
                (Some(Outcome::NotBegun), None)
                    if ticket.link().was_outdated() && renewals.next().is_some() =>
                {
                    self.footprint.iter().for_each(Footprint::note_not_begun);
                }
                // It never began, or only moved part of a file.
                (Some(_), _) if may_be_held_back => {
                    self.streams.rewind().map_err(failed)?;
                    self.lost = None;
                    self.footprint.iter().for_each(Footprint::note_not_begun);
                }
                (Some(_), _) => {
                    return Err(failed("The host's answer does not fit the task.".into()));
                }
                (None, _) => self.note_drop(session, &ticket)?,
            }
        }
    }

    fn send(&mut self, session: &Session, link: &Arc<Link>, after: Option<u64>) -> Ticket {
        self.stir.get_or_insert_with(|| session.traffic.stir());
        if let Some((_, attempt)) = self.lost {
            return link.collect(attempt);
        }
        let (id, wants_output) = (session.agent.next_id(), self.streams.wants_output());
        self.footprint.iter().for_each(|it| it.note_sent(Some(Attempt { agent: link.token, id })));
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
                Event::Quiet { .. } if self.stir.is_some() => {
                    _ = self.stir.take().map(Stir::dismiss)
                }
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
            let why = format!("The link dropped: {}.", link.cause());
            return Err(LinkError::Unreachable(why, Prospect::MayPass));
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

fn failed(message: String) -> LinkError {
    LinkError::Failed(message)
}

fn unknown(how: &str) -> LinkError {
    failed(format!("The outcome of the task is unknown: the link dropped {how}."))
}
