//! What a task can ask of a host, whatever kind of host it is.

use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;
use wire::jobs;
use wire::module::Reply;

use crate::{Asking, Call, Connections, RawOutput, Session, Target};

/// Chooses the kind of host, once a task's target is known.
pub type Hosts = dyn Fn(&Target) -> Arc<dyn Host> + Send + Sync;

/// A host, as one user. Dropping a request's future cancels the request.
pub trait Host: Send + Sync {
    /// Runs a module. The call also carries the files that are put and fetched.
    fn run(&self, call: Call) -> Asking<'_, Reply>;

    /// Runs a command with no module: through `executable -c`, or else the login's own shell.
    fn raw<'a>(&'a self, command: &'a str, executable: Option<&'a str>) -> Asking<'a, RawOutput>;

    fn job(&self, request: jobs::Request) -> Asking<'_, jobs::Answer>;

    /// Makes the next task log in afresh.
    fn reset(&self) -> BoxFuture<'_, ()>;

    /// Only an agent takes calls ahead of their turn.
    fn as_agent(&self) -> Option<&AgentHost> {
        None
    }
}

/// A host that runs our agent, unless its target is hosted. Tasks then go round it.
pub struct AgentHost {
    connections: Arc<Connections>,
    target: Target,
    /// Made on first use, since a session that is held keeps its link through a reset.
    session: OnceLock<Session>,
}

impl Connections {
    pub fn hosts(self: &Arc<Self>) -> Box<Hosts> {
        let connections = self.clone();
        Box::new(move |target| {
            let (connections, target) = (connections.clone(), target.clone());
            Arc::new(AgentHost { connections, target, session: OnceLock::new() })
        })
    }
}

impl AgentHost {
    pub fn session(&self) -> &Session {
        self.session.get_or_init(|| self.connections.session(&self.target))
    }
}

impl Host for AgentHost {
    fn run(&self, call: Call) -> Asking<'_, Reply> {
        Box::pin(self.session().run(call))
    }

    fn raw<'a>(&'a self, command: &'a str, executable: Option<&'a str>) -> Asking<'a, RawOutput> {
        Box::pin(self.connections.raw(&self.target, command, executable))
    }

    fn job(&self, request: jobs::Request) -> Asking<'_, jobs::Answer> {
        Box::pin(self.session().job(request))
    }

    fn reset(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.connections.reset(&self.target))
    }

    fn as_agent(&self) -> Option<&AgentHost> {
        self.target.hosting().is_none().then_some(self)
    }
}
