//! Whether anything has happened, on any host, that could make an early answer stale.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use dsl::template::Recorder;

/// Counts what has changed a host, run a command or waited. Each counts when it ends: until then
/// it runs side by side with whatever else there is, and nothing can rely on it.
#[derive(Debug, Default)]
pub struct Calm(AtomicU64);

/// Two are equal if nothing has stirred between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moment(u64);

/// Something that is under way, and counts when this is dropped.
#[must_use]
pub struct Stir(Option<Arc<Calm>>);

impl Calm {
    pub(crate) fn now(&self) -> Moment {
        Moment(self.0.load(SeqCst) + Recorder::times_reached())
    }

    pub fn stir(self: &Arc<Self>) -> Stir {
        Stir(Some(self.clone()))
    }
}

impl Stir {
    /// It has turned out to be nothing.
    pub(crate) fn dismiss(mut self) {
        self.0 = None;
    }
}

impl Drop for Stir {
    fn drop(&mut self) {
        self.0.take().inspect(|calm| _ = calm.0.fetch_add(1, SeqCst));
    }
}

impl Moment {
    /// After one more stir.
    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}
