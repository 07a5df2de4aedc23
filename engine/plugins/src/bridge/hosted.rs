//! Workers that each serve one task on a hosted host, and the become plugins of other hosts.

use dsl::template::{Renderer, Result};
use dsl::value::{Map, Value};

use super::{Access, Bridge, Conversation, Leash, Request};
use crate::Kind;

impl Bridge {
    /// As [`Bridge::converse`], with the worker of an earlier item if there is one. No silence is
    /// too long for it, since it waits for its host.
    pub fn converse_for_host(
        &self,
        earlier: Option<(Conversation, Leash)>,
        request: Request,
        access: Access,
    ) -> Result<(Conversation, Leash)> {
        let (mut worker, leash) = match earlier {
            Some((conversation, leash)) => (conversation.worker, leash),
            None => self.new_worker("a host with no agent")?,
        };
        worker.wait_without_limit();
        Ok((self.open(worker, request, access)?, leash))
    }

    /// What `become.py` gives. `keywords` are the task's, under Ansible's names.
    pub fn become_command(&self, name: &str, keywords: Map, variables: &Renderer) -> Result<Value> {
        let request = Request::Become { name, keywords };
        self.ask(&Kind::Become.plugin(name), request, Access::to(variables))
    }

    pub fn end_login(&self, socket: &str) -> Result<()> {
        self.ask("a persistent login", Request::EndLogin { socket }, Access::none()).map(drop)
    }
}
