//! Sends the items of a loop ahead, so that together they cost one round trip.
//!
//! The host still runs them one after another. An item goes ahead only if rendering it early
//! cannot differ from rendering it late: it reads neither the loop's own registered variable nor
//! anything outside the run, such as the output of a `pipe` lookup.

use std::collections::VecDeque;

use dsl::map;
use dsl::playbook::{self, Keyword, LoopControl};
use dsl::template;
use dsl::value::Map;
use dsl::variables::{Provenance, Subject, World};
use futures_util::future::BoxFuture;
use modules::native::Reply;
use tokio::sync::oneshot;

use super::Dispatch;
use super::prepare::Pass;
use super::verdict::Verdict;
use crate::actions::{Fault, Lane, Result, connection_keywords};
use crate::bridge::Route;
use crate::connection::{self, Batch, Call, Session};
use crate::lookups;

/// Bounds the memory that rendered items hold.
const MAX_ITEMS: usize = 128;

/// Later items may read the facts that these return.
const RETURN_FACTS: &[&str] = &["getent", "hostname", "package_facts", "service_facts", "setup"];

/// The items that are under way, in order.
#[derive(Default)]
pub(super) struct Pipeline<'a> {
    items: VecDeque<Item<'a>>,
    batch: Option<Batch>,
}

enum Item<'a> {
    Ended(Box<Result<Verdict>>),
    /// Its action waits for the host's reply.
    Sent(BoxFuture<'a, Result<Verdict>>, oneshot::Sender<connection::Result<Reply>>),
}

/// Whether the task leaves nothing to decide between one item and the next.
pub(super) fn suits(pass: &Pass<'_>, control: &LoopControl) -> bool {
    use Keyword::{Async, DelegateTo, Retries, Timeout, Until};
    let task = &pass.dispatch.task;
    let is_one_call = |name: &str| match crate::actions::find(name) {
        Some(action) => matches!(action.name, "copy" | "template"),
        None => !RETURN_FACTS.contains(&playbook::short_name(name)),
    };
    let route = || pass.services.catalog.route(&task.action_name, &task.scope.collections());
    matches!(task.action, playbook::Action::Module)
        && ![Async, DelegateTo, Retries, Timeout, Until]
            .into_iter()
            .any(|keyword| task.keywords().has(keyword))
        && (control.pause.is_none() && control.break_when.is_empty())
        && pass.services.defaults.timeout_seconds == 0.0
        && matches!(route(), Ok(Route::Native(name)) if is_one_call(&name))
        && is_remote(pass)
}

/// On the controller itself, an item may read the file that the one before it writes.
fn is_remote(pass: &Pass<'_>) -> bool {
    let (Dispatch { task, site, host, play, world }, connections) =
        (pass.dispatch, &pass.services.connections);
    let target = || {
        let keywords = connection_keywords(task.keywords(), &pass.renderer).ok()?;
        connections
            .target(
                &world.renderer(Subject::Host(*host), play, &task.scope).ok()?,
                &site.host,
                &keywords,
            )
            .ok()
    };
    target().is_some_and(|target| !target.is_local())
}

impl<'a> Pipeline<'a> {
    /// Starts `first`, and as many of the items after it as may go with it.
    pub async fn open(first: Pass<'a>, later: impl Iterator<Item = Map> + Send) -> Self {
        let (services, dispatch, blind) =
            (first.services, first.dispatch, without_register(&first));
        let mut filling = Filling::default();
        let outside_calls = lookups::outside_calls();
        let item = filling.start(first).await;
        let mut items =
            VecDeque::from([item.unwrap_or_else(|fault| Item::Ended(Box::new(Err(fault))))]);
        for variables in later.take(MAX_ITEMS) {
            if lookups::outside_calls() != outside_calls {
                break;
            }
            let Ok(pass) = Pass::new(services, dispatch, blind.clone(), variables) else { break };
            let calls = filling.calls.len();
            match filling.start(pass).await {
                Ok(item) if !item.has_failed() && lookups::outside_calls() == outside_calls => {
                    items.push_back(item)
                }
                // It is rendered again when its turn comes.
                _ => {
                    filling.calls.truncate(calls);
                    break;
                }
            }
        }
        Self { items, batch: filling.session.map(|session| session.batch(filling.calls)) }
    }

    /// How the next item ended, if one is under way.
    pub async fn next(&mut self) -> Option<Result<Verdict>> {
        Some(match self.items.pop_front()? {
            Item::Ended(verdict) => *verdict,
            Item::Sent(action, reply) => {
                if let Some(answer) = self.batch.as_mut()?.next().await {
                    let _ = reply.send(answer);
                }
                action.await
            }
        })
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}

impl Item<'_> {
    fn has_failed(&self) -> bool {
        matches!(self, Self::Ended(verdict) if verdict.as_ref().as_ref().map_or(true, |it| it.is("failed")))
    }
}

/// The variables, with an error in place of the one that each item registers.
fn without_register(pass: &Pass<'_>) -> World {
    let mut world = pass.world.clone();
    if let Some(name) = &pass.dispatch.task.register {
        let (unknown, maps) =
            (template::Error::new("it is not known yet"), world.constants.map_merge);
        world.host_mut(pass.dispatch.host).set(
            Provenance::SetFact,
            &map! { name => unknown },
            maps,
        );
    }
    world
}

#[derive(Default)]
struct Filling {
    session: Option<Session>,
    calls: Vec<Call>,
}

impl Filling {
    /// Runs an item up to its call to the host.
    async fn start<'a>(&mut self, pass: Pass<'a>) -> Result<Item<'a>> {
        if let Some(skipped) = pass.skipped()? {
            return Ok(Item::Ended(Box::new(Ok(skipped))));
        }
        let mut step = pass.step()?;
        pass.notifications()?;
        let session = step.session()?;
        if !self.session.get_or_insert_with(|| session.clone()).is_same(&session) {
            return Err(Fault::broken("the item runs as another user"));
        }
        let (lane, call, reply) = Lane::new();
        step.lane = Some(lane).into();
        let mut action: BoxFuture<'a, _> = Box::pin(async move { pass.carry_out(step).await });
        Ok(tokio::select! {
            biased;
            verdict = &mut action => Item::Ended(Box::new(verdict)),
            Ok(call) = call => {
                self.calls.push(call);
                Item::Sent(action, reply)
            }
        })
    }
}
