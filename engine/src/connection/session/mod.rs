//! Requests to one user's agent on one host.

mod batch;
mod exchange;

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use modules::context::Invocation;
use modules::native::Reply;
use modules::protocol::{Recovery, Work};
use modules::{jobs, queue};

use super::agent::Agent;
use super::call::{Call, Streams};
use super::link::Link;
use super::{LinkError, Result, Target, lock};
use exchange::Exchange;

pub use batch::Batch;

/// The modules through which playbooks change accounts.
const MAY_CHANGE_ACCOUNTS: [&str; 5] = ["user", "group", "command", "shell", "script"];
/// The modules with which plays begin, and which are harmless to run twice.
const ONLY_READ: [&str; 3] = ["setup", "ping", "stat"];

/// Dropping a request's future cancels the request on the host.
#[derive(Clone)]
pub struct Session {
    login: Arc<Agent>,
    /// The login's own agent, or a become user's.
    agent: Arc<Agent>,
    place: SharedPlace,
    pub(super) addressee: Arc<str>,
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

impl Session {
    pub(super) fn new(login: Arc<Agent>, target: &Target, place: SharedPlace) -> Self {
        let escalated = target.escalation.as_ref().map(|escalation| login.escalated(escalation));
        let addressee = target.addressee().into();
        Self { agent: escalated.unwrap_or_else(|| login.clone()), login, place, addressee }
    }

    pub async fn run(&self, call: Call) -> Result<Reply> {
        if may_change_accounts(&call) {
            self.login.dismiss_unprivileged().await;
        }
        let only_reads = only_reads(&call.invocation);
        let mut exchange = self.exchange_for(call)?;
        if only_reads && let Some(link) = self.agent.coming_link() {
            exchange.send_ahead(self, link, None);
            self.link().await?;
        }
        exchange.answer(self).await
    }

    pub fn batch(&self, calls: Vec<Call>) -> Batch {
        Batch::new(self.clone(), calls)
    }

    pub async fn job(&self, request: jobs::Request) -> Result<jobs::Answer> {
        let recovery = if request.is_repeatable() { Recovery::Repeat } else { Recovery::Collect };
        let is_final: fn(&jobs::Answer) -> bool = match recovery {
            Recovery::Repeat => |it| !matches!(it, jobs::Answer::Job(it) if it.status.is_running()),
            _ => |_| true,
        };
        let exchange = Exchange::new(self, &Work::Job(request), recovery, Streams::default())?;
        exchange.answer_keeping(self, is_final).await
    }

    pub async fn queue(&self, request: queue::Request) -> Result<queue::Answer> {
        Exchange::new(self, &Work::Queue(request), Recovery::Repeat, Streams::default())?
            .answer(self)
            .await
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

    fn exchange_for(&self, call: Call) -> Result<Exchange> {
        Exchange::new(self, &Work::Module(call.invocation.into()), Recovery::Collect, call.streams)
    }

    pub(super) async fn link(&self) -> Result<Arc<Link>> {
        let link = self.agent.link(&self.login).await?;
        let place = lock(&self.place).clone();
        if let Some(place) = place {
            place.keep().await?;
        }
        Ok(link)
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
            *held = answer
                .into_held()
                .map(|_| self.session.agent.latest_link())
                .map_err(LinkError::Failed);
            held.clone().map(drop)
        })
    }
}

pub(super) fn only_reads(invocation: &Invocation) -> bool {
    invocation.python.is_none() && ONLY_READ.contains(&invocation.module.as_str())
}

fn may_change_accounts(call: &Call) -> bool {
    MAY_CHANGE_ACCOUNTS.contains(&call.invocation.module.as_str())
}
