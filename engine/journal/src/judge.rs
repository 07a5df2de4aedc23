//! Decides whether a finished step still stands for the task that a run has come to.

use std::sync::Arc;

use dsl::inventory::HostId;
use engine_core::Dispatch;
use engine_core::trail::digest;
use jiff::Timestamp;

use super::digests::Digests;
use super::format::Reason;
use super::history::Step;
use super::identity::{Identity, wording};
use super::inputs::Sources;

pub(super) struct Judge {
    /// The flags and settings that say whom tasks reach.
    addressing: String,
    began: Timestamp,
    digests: Digests,
    /// Hosts come to a task together, so this is worked out once for all of them.
    latest: Option<(u64, Mark)>,
}

/// A task, as the journal knows it.
#[derive(Clone)]
pub(super) struct Mark {
    pub identity: Arc<Identity>,
    wording: u128,
}

impl Judge {
    pub fn new(addressing: String) -> Self {
        Self { addressing, began: Timestamp::now(), digests: Digests::default(), latest: None }
    }

    pub fn mark(&mut self, Dispatch { task, site, .. }: &Dispatch) -> Mark {
        let known = self.latest.take().filter(|(id, _)| *id == site.task.id);
        let mark = known.map(|(_, mark)| mark).unwrap_or_else(|| Mark {
            identity: Identity::of(task, &site.task),
            wording: digest(&(self.digests.of(&wording(task)), &self.addressing)),
        });
        self.latest = Some((site.task.id, mark.clone()));
        mark
    }

    /// Labels are numbered anew in each walk of the playbook.
    pub fn forget_task(&mut self) {
        self.latest = None;
    }

    pub fn digest(
        &mut self,
        mark: &Mark,
        sources: &Sources,
        dispatch: &Dispatch,
        host: HostId,
    ) -> u128 {
        let variables = sources.digest(dispatch, host, &mut self.digests);
        digest(&(mark.wording, variables, sources.digest_of_files(self.began)))
    }

    /// Why a step that has finished does not stand. `batch` has the hosts that are in the play now.
    pub fn objection(
        &mut self,
        step: &Step,
        dispatch: &Dispatch,
        batch: &[String],
    ) -> Option<Reason> {
        let (done, mark) = (step.done()?, self.mark(dispatch));
        if step.batch.as_ref().is_some_and(|then| !batch.iter().all(|host| then.contains(host))) {
            return Some(Reason::OtherHosts);
        }
        // A shared step is judged by the variables of the host that ran it.
        let host = dispatch.world.inventory.find(&step.host).filter(|_| step.is_shared());
        let stands = match &done.inputs {
            Some(inputs) => {
                let now =
                    self.digest(&mark, &inputs.sources, dispatch, host.unwrap_or(dispatch.host));
                now == inputs.digest
            }
            None => step.task.is_same(&mark.identity),
        };
        (!stands).then_some(Reason::Changed)
    }
}
