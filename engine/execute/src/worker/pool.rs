//! The worker pool, and the result queue that gets exactly one outcome for each dispatch.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use connect::TRAIL;
use dsl::inventory::HostId;
use dsl::template::Recorder;
use dsl::value::Map;
use engine_core::events::Status;
use engine_core::events::{Event, Part};
use engine_core::trail::Trail;
use engine_core::{Dispatch, Fault, Outcome};
use futures_util::FutureExt;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::prepare::Pass;
use super::verdict::Verdict;
use super::{Services, work};

type Answer = (HostId, Outcome);

/// The strategy bounds how many workers run, since it alone knows `forks` and `throttle`.
pub struct Pool {
    services: Arc<Services>,
    workers: JoinSet<()>,
    sender: mpsc::UnboundedSender<Answer>,
    results: mpsc::UnboundedReceiver<Answer>,
}

impl Pool {
    pub fn new(services: Arc<Services>) -> Self {
        let (sender, results) = mpsc::unbounded_channel();
        Self { services, workers: JoinSet::new(), sender, results }
    }

    pub fn start(&mut self, dispatch: Dispatch, record: Option<(Arc<dyn Trail>, Recorder)>) {
        self.services.events.emit(Event::HostStarted(dispatch.site.clone()));
        while self.workers.try_join_next().is_some() {}
        let slot = Slot {
            services: self.services.clone(),
            dispatch,
            queue: self.sender.clone(),
            outcome: None,
        };
        match record {
            Some((trail, recorder)) => {
                self.workers.spawn(TRAIL.scope(trail, recorder.over(Box::pin(slot.fill()))))
            }
            None => self.workers.spawn(slot.fill()),
        };
    }

    pub async fn next(&mut self) -> Option<Answer> {
        self.results.recv().await
    }

    pub fn has_answer(&self) -> bool {
        !self.results.is_empty()
    }

    /// Stops every task on its host. Each still gets its outcome.
    pub fn interrupt(&mut self) {
        self.workers.abort_all();
    }
}

/// A place in the result queue. Dropping it sends its outcome, or a failure if it has none.
struct Slot {
    services: Arc<Services>,
    dispatch: Dispatch,
    queue: mpsc::UnboundedSender<Answer>,
    outcome: Option<Outcome>,
}

impl Slot {
    async fn fill(mut self) {
        let reached = Recorder::times_reached();
        let worked = AssertUnwindSafe(work(&self.services, &self.dispatch)).catch_unwind().await;
        // A lookup's command has counted when it began, and counts again now that it has ended.
        if Recorder::times_reached() != reached {
            drop(self.services.means.stir());
        }
        self.outcome = Some(match worked {
            Ok(mut outcome) => {
                if let Some(rehearsal) = &self.services.means.rehearsal {
                    outcome.report.trial = Box::pin(rehearsal.conclude(&outcome.report)).await;
                }
                self.unless_unknown(outcome)
            }
            Err(panic) => {
                self.surrogate(&format!("the worker panicked: {}", wire::module::cause(&*panic)))
            }
        });
        self.services.means.seats.vacate(self.dispatch.host).await;
    }

    /// A task that an earlier run had begun does not pass as skipped, or as done with fewer items.
    fn unless_unknown(&self, outcome: Outcome) -> Outcome {
        if matches!(outcome.report.status, Status::Failed(_) | Status::Unreachable(_)) {
            return outcome;
        }
        let Ok(Err(why)) = TRAIL.try_with(|trail| trail.account_for_past()) else { return outcome };
        let verdict = Verdict::unprepared(&self.dispatch, Fault::Unreachable(why));
        verdict.into_outcome(&self.dispatch.site, Part::Whole)
    }

    /// A failure for which `ignore_errors` and `no_log` hold, if they can still be worked out.
    fn surrogate(&self, cause: &str) -> Outcome {
        let Self { services, dispatch, .. } = self;
        let judged = catch_unwind(AssertUnwindSafe(|| {
            let pass = Pass::new(services, dispatch, dispatch.world.clone(), Map::default());
            Some(pass.ok()?.conclude(Err(Fault::broken(cause))))
        }));
        let verdict = judged
            .ok()
            .flatten()
            .unwrap_or_else(|| Verdict::unprepared(dispatch, Fault::broken(cause)));
        verdict.into_outcome(&dispatch.site, Part::Whole)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let outcome =
            self.outcome.take().unwrap_or_else(|| self.surrogate("the run was interrupted"));
        let _ = self.queue.send((self.dispatch.host, outcome));
    }
}
