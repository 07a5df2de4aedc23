//! A link's messages on their way out.

use std::sync::Arc;

use engine_core::lock;
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use wire::protocol::frame::{Encoder, FrameError};
use wire::protocol::{CHUNK, ToAgent};

use super::Link;

pub(super) type Outgoing = (ToAgent, Option<OwnedSemaphorePermit>);

/// Dropping it ends the link.
pub struct Outbox {
    pub(super) link: Arc<Link>,
    messages: mpsc::UnboundedReceiver<Outgoing>,
    encoder: Encoder,
    /// Whoever writes these takes them out.
    pub frames: Vec<u8>,
    pub(super) said_goodbye: bool,
}

impl Outbox {
    pub(super) fn new(link: Arc<Link>, messages: mpsc::UnboundedReceiver<Outgoing>) -> Self {
        Self {
            link,
            messages,
            encoder: Encoder::default(),
            frames: Vec::new(),
            said_goodbye: false,
        }
    }

    /// Waits until there are frames. Nothing is lost if the wait is given up.
    pub async fn fill(&mut self) -> Result<(), FrameError> {
        if !self.frames.is_empty() {
            return Ok(());
        }
        let mut next = self.messages.recv().await;
        // Receipts ride along, so that a task is one write each way.
        let received = std::mem::take(&mut lock(&self.link.requests).received);
        if !received.is_empty() {
            self.encoder.encode(&ToAgent::Received(received), &mut self.frames)?;
        }
        while let Some((message, _room)) = next {
            self.encoder.encode(&message, &mut self.frames)?;
            self.said_goodbye = matches!(message, ToAgent::Goodbye);
            let is_full = self.said_goodbye || self.frames.len() >= CHUNK;
            next = if is_full { None } else { self.messages.try_recv().ok() };
        }
        Ok(())
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        self.link.end("the agent was not started".into());
    }
}
