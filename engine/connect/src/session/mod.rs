//! Requests to one user's agent on one host.

mod batch;
mod exchange;
mod footprint;
mod place;

use std::sync::Arc;

use wire::invocation::Invocation;
use wire::module::{Property, Reply};
use wire::protocol::{Recovery, Work};
use wire::{catalog, jobs, queue};

use super::agent::Agent;
use super::call::{Call, Streams};
use super::early::{Lead, Wake};
use super::link::Link;
use super::{LinkError, Result, Target, Traffic, leave_if_agentless};
use exchange::Exchange;

pub use batch::Batch;
pub use footprint::{Footprint, TRAIL, note_typed_password};
pub(super) use place::SharedPlace;

/// Dropping a request's future cancels the request on the host.
#[derive(Clone)]
pub struct Session {
    login: Arc<Agent>,
    /// The login's own agent, or a become user's.
    agent: Arc<Agent>,
    place: SharedPlace,
    pub(super) addressee: Arc<str>,
    target: Arc<Target>,
    traffic: Arc<Traffic>,
}

impl Session {
    pub(super) fn new(
        login: Arc<Agent>,
        target: &Target,
        place: SharedPlace,
        traffic: Arc<Traffic>,
    ) -> Self {
        let escalated = target.escalation.as_ref().map(|escalation| login.escalated(escalation));
        let (addressee, target) = (target.addressee().into(), target.clone().into());
        let agent = escalated.unwrap_or_else(|| login.clone());
        Self { agent, login, place, addressee, target, traffic }
    }

    pub(crate) async fn run(&self, call: Call) -> Result<Reply> {
        if minds_processes(&call) {
            self.clear_the_way().await;
        }
        let only_reads = only_reads(&call.invocation);
        let mut exchange = self.exchange_for(call)?;
        if let Some(reply) = exchange.early_reply(self).await {
            self.note(&reply);
            return Ok(reply);
        }
        if only_reads && let Some(link) = self.agent.coming_link() {
            exchange.send_ahead(self, link, None);
            self.traffic.note_round_trip();
            self.link().await?;
        }
        exchange.answer(self).await.inspect(|reply| self.note(reply))
    }

    /// Lets early requests follow the request `id`, if that is worth their cost.
    fn lead(&self, link: &Arc<Link>, id: u64) -> Option<Arc<Wake>> {
        let scouts = self.traffic.scouts_for(link)?;
        let agent = (self.agent.early.clone(), self.agent.ids.clone());
        let (lead, wake) =
            Lead::new(self.target.clone(), agent, (link.clone(), id), &self.traffic.calm);
        scouts.send(lead).ok().map(|()| wake)
    }

    /// Ends the agents that could stand in a command's way, as no process of Ansible's would.
    pub(super) async fn clear_the_way(&self) {
        self.login.dismiss_unprivileged().await;
    }

    pub(super) fn note_change(&self) {
        self.login.renew_after_change(&self.agent);
    }

    fn note(&self, reply: &Reply) {
        if reply.has_changed() {
            self.note_change();
        }
    }

    pub fn batch(&self, calls: Vec<Call>) -> Batch {
        Batch::new(self.clone(), calls)
    }

    pub(crate) async fn job(&self, request: jobs::Request) -> Result<jobs::Answer> {
        if matches!(request.operation, jobs::Operation::Launch(_)) {
            self.clear_the_way().await;
        }
        let recovery = if request.is_repeatable() { Recovery::Repeat } else { Recovery::Collect };
        let is_final: fn(&jobs::Answer) -> bool = match recovery {
            Recovery::Repeat => |it| !matches!(it, jobs::Answer::Job(it) if it.status.is_running()),
            _ => |_| true,
        };
        let exchange = Exchange::new(self, &Work::Job(request), recovery, Streams::default())?;
        exchange.answer_keeping(self, is_final).await.inspect(|answer| {
            if matches!(answer, jobs::Answer::Job(it) if !it.status.is_running()) {
                self.note_change();
            }
        })
    }

    pub async fn queue(&self, request: queue::Request) -> Result<queue::Answer> {
        Exchange::new(self, &Work::Queue(request), Recovery::Repeat, Streams::default())?
            .answer(self)
            .await
    }

    /// Whether both reach the same agent.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.agent, &other.agent)
    }

    fn exchange_for(&self, call: Call) -> Result<Exchange> {
        Exchange::new(self, &Work::Module(call.invocation.into()), Recovery::Collect, call.streams)
    }

    pub(super) async fn link(&self) -> Result<Arc<Link>> {
        let link = match self.target.hosting() {
            Some(why) => Err(LinkError::NoAgent(why.to_string())),
            None => self.agent.link(&self.login).await,
        };
        let link = leave_if_agentless(link).await?;
        self.enlist(&link).await?;
        Ok(link)
    }
}

fn only_reads(invocation: &Invocation) -> bool {
    invocation.python.is_none() && catalog::has(&invocation.module, Property::OnlyReads)
}

/// Whether another user's process could make the call fail. A Python module may do anything.
fn minds_processes(call: &Call) -> bool {
    call.invocation.python.is_some()
        || catalog::has(&call.invocation.module, Property::MindsProcesses)
}
