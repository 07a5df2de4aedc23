//! Sends the items of a loop ahead, so that together they cost one round trip.
//!
//! The host still runs them one after another. An item goes ahead only if rendering it early
//! cannot differ from rendering it late, by what the render reports that it read.

use std::collections::VecDeque;
use std::path::PathBuf;

use connect::{Batch, Call, Session};
use dsl::model;
use dsl::model::{Keyword, LoopControl};
use dsl::template::{Reads, Recorder};
use dsl::value::{Map, Text, Value};
use dsl::variables::Subject;
use engine_core::{Dispatch, Fault, Result};
use futures_util::future::BoxFuture;
use machine::paths::real;
use plugins::Route;
use tokio::sync::oneshot;
use wire::catalog;
use wire::module::{Property, Reply};

use super::prepare::Pass;
use super::progress;
use super::verdict::{Flag, Verdict};
use crate::actions;
use crate::executor::{Executor, Lane};
use crate::step::connection_keywords;

/// Each holds memory here, and waits in a thread of the agent.
const MAX_ITEMS: usize = 128;

/// The files here change of themselves.
const KERNEL_FOLDERS: [&str; 3] = ["/dev", "/proc", "/sys"];

/// The items that are under way, in order.
#[derive(Default)]
pub(super) struct Pipeline<'a> {
    items: VecDeque<Item<'a>>,
    batch: Option<Batch>,
}

enum Item<'a> {
    Ended(Box<Result<Verdict>>),
    /// Its action waits for the host's reply.
    Sent(BoxFuture<'a, Result<Verdict>>, oneshot::Sender<connect::Result<Reply>>),
}

/// Whether the task leaves nothing to decide between one item and the next.
pub(super) fn suits(pass: &Pass<'_>, control: &LoopControl) -> bool {
    use Keyword::{Async, ChangedWhen, DelegateTo, FailedWhen, Retries, Timeout, Until};
    let task = &pass.dispatch.task;
    let is_one_call = |name: &str| match actions::find(name) {
        Some(action) => action.has(engine_core::Property::OneCall),
        None => !catalog::has(name, Property::ReturnsFacts),
    };
    let route = || pass.services.means.catalog.route(&task.action_name, &task.scope.collections());
    // What a verdict reads is known only once it is made, and by then later items have run.
    let mut verdicts = [ChangedWhen, FailedWhen].into_iter().flat_map(|it| task.keywords().all(it));
    matches!(task.action, model::Action::Module)
        && verdicts.all(|written| matches!(written.value, Value::Bool(_)))
        && ![Async, DelegateTo, Retries, Timeout, Until]
            .into_iter()
            .any(|keyword| task.keywords().has(keyword))
        && (control.pause.is_none() && control.break_when.is_empty())
        && pass.services.defaults.timeout_seconds == 0.0
        && matches!(route(), Ok(Route::Native(name)) if is_one_call(&name))
        && has_remote_agent(pass)
}

/// On the controller itself, an item may read the file that the one before it writes.
fn has_remote_agent(pass: &Pass<'_>) -> bool {
    let (Dispatch { task, site, host, play, world }, connections) =
        (pass.dispatch, &pass.services.means.connections);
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
    target()
        .is_some_and(|it| !it.is_local() && (pass.services.means.hosts)(&it).as_agent().is_some())
}

impl<'a> Pipeline<'a> {
    /// Starts `first`, and as many of the items after it as may go with it.
    pub async fn open(first: Pass<'a>, later: impl Iterator<Item = Map> + Send) -> Self {
        let (services, dispatch, world) = (first.services, first.dispatch, first.world.clone());
        let mut filling = Filling::default();
        let item = filling.start(first).await;
        let mut items =
            VecDeque::from([item.unwrap_or_else(|fault| Item::Ended(Box::new(Err(fault))))]);
        for variables in later.take(MAX_ITEMS - 1) {
            let (recorder, calls) = (Recorder::ahead_of_turn(), filling.calls.len());
            let item = recorder.over(async {
                filling.start(Pass::new(services, dispatch, world.clone(), variables)?).await
            });
            match item.await {
                Ok(item)
                    if !item.has_failed()
                        && is_settled(&recorder.reads(), dispatch, &filling.written[..calls]) =>
                {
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
        matches!(self, Self::Ended(verdict) if verdict.as_ref().as_ref().map_or(true, |it| it.is(Flag::Failed)))
    }
}

/// Whether an item has read nothing that can change before its turn. `written` is where the items
/// before it may write.
fn is_settled(reads: &Reads, dispatch: &Dispatch, written: &[PathBuf]) -> bool {
    let registered = dispatch.task.register.names();
    let is_result = |name: &Text| name.as_str() == progress::VARIABLE || registered.contains(name);
    let reads_register = !reads.listings.is_empty() && !registered.is_empty()
        || reads.variables.iter().any(|(_, name)| is_result(name));
    let may_change = |file: &PathBuf| {
        let file = real(&std::path::absolute(file).unwrap_or_default());
        KERNEL_FOLDERS.iter().any(|folder| file.starts_with(folder))
            || written.iter().any(|place| file.starts_with(place) || place.starts_with(&file))
    };
    reads.outside.is_empty() && !reads_register && !reads.files.iter().any(may_change)
}

/// Where among the controller's files an item may write, since its host may be the controller
/// under another name, or share a disk with it. Only an action says where.
fn place_written(host: &Executor) -> PathBuf {
    let step = &host.step;
    let is_bounded = actions::on(host.route()).is_some() && step.given("validate").is_none();
    let dest = step.text("dest").filter(|dest| dest.starts_with('/') && !dest.contains('$'));
    real(&pycompat::codec::to_path(dest.as_deref().filter(|_| is_bounded).unwrap_or("/")))
}

#[derive(Default)]
struct Filling {
    session: Option<Session>,
    calls: Vec<Call>,
    /// For each call, its [`place_written`].
    written: Vec<PathBuf>,
}

impl Filling {
    /// Runs an item up to its call to the host.
    async fn start<'a>(&mut self, pass: Pass<'a>) -> Result<Item<'a>> {
        if let Some(skipped) = pass.skipped()? {
            return Ok(Item::Ended(Box::new(Ok(skipped))));
        }
        let host = pass.executor()?;
        let Some(session) = host.reach()?.as_agent().map(|agent| agent.session().clone()) else {
            return match Recorder::is_before_turn() {
                true => Err(Fault::broken("the item runs on another kind of host")),
                false => Ok(Item::Ended(Box::new(Box::pin(pass.carry_out(host)).await))),
            };
        };
        if !self.session.get_or_insert_with(|| session.clone()).is_same(&session) {
            return Err(Fault::broken("the item runs as another user"));
        }
        let ((lane, call, reply), place) = (Lane::new(), place_written(&host));
        let mut action: BoxFuture<'a, _> =
            Box::pin(async move { pass.carry_out(host.through(lane)).await });
        Ok(tokio::select! {
            biased;
            verdict = &mut action => Item::Ended(Box::new(verdict)),
            Ok(call) = call => {
                self.calls.push(call);
                self.written.push(place);
                Item::Sent(action, reply)
            }
        })
    }
}
