//! A way for a step's call to travel with those of other loop items.

use connect::{Call, leave_if_agentless};
use engine_core::{Fault, Result};
use tokio::sync::oneshot;
use wire::module::Reply;

/// Takes a step's first call to whoever sends it along with those of other loop items.
pub(crate) struct Lane {
    call: oneshot::Sender<Call>,
    reply: oneshot::Receiver<connect::Result<Reply>>,
}

impl Lane {
    pub fn new() -> (Self, oneshot::Receiver<Call>, oneshot::Sender<connect::Result<Reply>>) {
        let ((call, called), (replier, reply)) = (oneshot::channel(), oneshot::channel());
        (Self { call, reply }, called, replier)
    }

    pub async fn run(self, call: Call) -> Result<Reply> {
        let _ = self.call.send(call);
        let reply =
            self.reply.await.map_err(|_| Fault::broken("the loop lost the host's reply"))?;
        Ok(leave_if_agentless(reply).await?)
    }
}
