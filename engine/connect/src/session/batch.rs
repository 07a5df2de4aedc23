//! Calls that the agent runs one after another, with no round trip between them.

use std::collections::VecDeque;

use wire::module::Reply;

use super::Session;
use super::exchange::Exchange;
use crate::{Call, LinkError, Result};

/// A call that fails does not hold the next back. One that is declined does, until the next is
/// asked for, so the caller can run it another way first. Dropping this cancels all that is left.
pub struct Batch {
    session: Session,
    minds_processes: bool,
    left: VecDeque<Result<Exchange>>,
}

impl Batch {
    pub(super) fn new(session: Session, calls: Vec<Call>) -> Self {
        let minds_processes = calls.iter().any(super::minds_processes);
        let left = calls.into_iter().map(|call| session.exchange_for(call)).collect();
        Self { session, minds_processes, left }
    }

    /// The reply to each call, in order.
    pub async fn next(&mut self) -> Option<Result<Reply>> {
        if let Ok(first) = self.left.front_mut()?
            && let Some(reply) = first.early_reply(&self.session).await
        {
            self.session.note(&reply);
            return self.left.pop_front().map(|_| Ok(reply));
        }
        if self.left.front()?.as_ref().is_ok_and(|first| !first.is_sent() && !first.has_past())
            && let Err(error) = self.send_ahead().await
        {
            if let LinkError::NoAgent(_) = error {
                self.left.iter_mut().for_each(|call| *call = Err(error.clone()));
            }
            return self.left.pop_front().map(|_| Err(error));
        }
        Some(match self.left.pop_front()? {
            Ok(exchange) => {
                exchange.answer(&self.session).await.inspect(|it| self.session.note(it))
            }
            Err(error) => Err(error),
        })
    }

    async fn send_ahead(&mut self) -> Result<()> {
        if self.minds_processes {
            self.session.clear_the_way().await;
        }
        let link = self.session.link().await?;
        let mut after = None;
        for exchange in self.left.iter_mut().flatten().take_while(|it| !it.has_past()) {
            after = Some(exchange.send_ahead(&self.session, &link, after));
        }
        self.session.traffic.note_round_trip();
        if let Some(last) = after
            && self.left.iter().all(|it| it.as_ref().is_ok_and(|it| it.is_sent() && it.can_lead()))
        {
            let wake = self.session.lead(&link, last);
            self.left.iter_mut().flatten().for_each(|it| it.wake.clone_from(&wake));
        }
        Ok(())
    }
}
