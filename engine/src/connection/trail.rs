//! A task's requests, written down so that a later run can take them up where this one left off.

use std::sync::Arc;

use modules::protocol::Attempt;

use super::LinkError;

tokio::task_local! {
    /// That of the task which this worker runs, if the run keeps a journal.
    pub(crate) static TRAIL: Arc<dyn Trail>;
}

/// A request by its kind, and by how many of that kind the task has made before it.
pub(crate) type Mark = (String, usize);

pub(crate) trait Trail: Send + Sync {
    /// Names the task's next request, and says what an earlier run knew of it.
    fn next(&self, kind: &str) -> (Mark, Option<Recalled>);
    /// Returns once it is written, so call it before the request leaves.
    fn note(&self, mark: &Mark, news: Recalled);
    /// Whether the user has said that a request of unknown outcome may run again.
    fn may_repeat(&self) -> bool;
}

#[derive(Clone, Debug)]
pub(crate) enum Recalled {
    /// With no attempt, no agent keeps its outcome.
    Sent(Option<Attempt>),
    Answered(Vec<u8>),
}

/// One request's place in a trail.
pub(super) struct Footprint {
    trail: Arc<dyn Trail>,
    mark: Mark,
    pub recalled: Option<Recalled>,
}

impl Footprint {
    pub fn next(kind: &str) -> Option<Self> {
        let trail = TRAIL.try_with(Arc::clone).ok()?;
        let (mark, recalled) = trail.next(kind);
        Some(Self { trail, mark, recalled })
    }

    pub fn note(&self, news: Recalled) {
        self.trail.note(&self.mark, news);
    }

    /// As unreachable, so that no `rescue` or `ignore_errors` goes on as if the task had failed.
    pub fn allow_repeat(&self) -> Result<(), LinkError> {
        self.trail.may_repeat().then_some(()).ok_or_else(|| {
            LinkError::Unreachable(
                "This task had begun when the run stopped, and its outcome cannot be known. \
                 Look at the host; to run it again, resume with --rerun-unknown."
                    .into(),
            )
        })
    }
}
