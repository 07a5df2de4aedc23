//! What a render has read, for whoever must know whether it would give the same again.
//!
//! The thread keeps the recorders that are watching, because a render also continues through
//! views and lookups, which know nothing of them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::future::poll_fn;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;

use super::{Result, session};
use crate::value::Text;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reads {
    /// In the order of reading. Also those that are undefined, and those that other variables read.
    pub variables: IndexSet<(Whose, Text), foldhash::fast::RandomState>,
    /// The variables that were listed or taken whole, so that a new one would show.
    pub listings: BTreeSet<Whose>,
    /// The controller's files and folders that were read or looked for.
    pub files: BTreeSet<PathBuf>,
    /// Names in the controller's environment.
    pub environment: BTreeSet<String>,
    pub outside: BTreeSet<Outside>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Whose {
    /// The task's, with those of its loop item and its template file.
    Own,
    /// One entry of `hostvars`.
    Host(Text),
    /// The task's, as the host that it is delegated to has them.
    Delegate(Text),
}

/// What may answer differently each time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outside {
    Clock,
    Chance,
    /// A command, or a plugin that is written in Python.
    Process,
    Network,
}

/// Collects what renders read. Its clones share one record.
#[derive(Clone, Debug, Default)]
pub struct Recorder {
    record: Arc<Mutex<Reads>>,
    is_ahead_of_turn: bool,
}

/// A recorder that is watching, and those around it.
pub(super) struct Watch {
    recorder: Recorder,
    outer: Option<Arc<Watch>>,
}

static TIMES_REACHED: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static WATCH: RefCell<Option<Arc<Watch>>> = const { RefCell::new(None) };
}

impl Recorder {
    pub fn new() -> Self {
        Self::default()
    }

    /// For a render that may yet be thrown away, and so must not [`reach`](Self::reach) out.
    pub fn ahead_of_turn() -> Self {
        Self { is_ahead_of_turn: true, ..Self::default() }
    }

    /// Records what `work` renders. The recorders around this one see it too.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        under(Some(Arc::new(Watch { recorder: self.clone(), outer: watch() })), work)
    }

    /// Records what `future` renders, on whichever thread it runs.
    pub fn over<F: Future>(&self, future: F) -> impl Future<Output = F::Output> + use<F> {
        let recorder = self.clone();
        async move {
            let mut future = pin!(future);
            poll_fn(|context| recorder.during(|| future.as_mut().poll(context))).await
        }
    }

    /// Lets `work` move to another thread, with the recorders that are watching this one.
    pub fn carried<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
        let watch = watch();
        move || under(watch, work)
    }

    /// Hides `work`, such as a password, from every recorder whose record may be kept. That of a
    /// render [ahead of its turn](Self::ahead_of_turn) never is, and must be whole.
    pub fn unwatched<T>(work: impl FnOnce() -> T) -> T {
        let ahead = outwards(watch().as_deref()).find(|it| it.is_ahead_of_turn).cloned();
        under(ahead.map(|recorder| Arc::new(Watch { recorder, outer: None })), work)
    }

    pub fn reads(&self) -> Reads {
        self.record().clone()
    }

    /// The same, for the record's last reader.
    pub fn take(&self) -> Reads {
        std::mem::take(&mut self.record())
    }

    pub fn note_file(path: impl AsRef<Path>) {
        note(|reads| _ = reads.files.insert(path.as_ref().into()));
    }

    pub fn note_environment(name: &str) {
        note(|reads| _ = reads.environment.insert(name.into()));
    }

    pub fn note_outside(what: Outside) {
        note(|reads| _ = reads.outside.insert(what));
    }

    /// Notes what cannot be taken back, such as a command, and says whether it may happen.
    pub fn reach(what: Outside) -> Result<()> {
        Self::note_outside(what);
        match Self::is_before_turn() {
            true => Err(session::give_up("its turn has not come".into())),
            false => {
                TIMES_REACHED.fetch_add(1, Ordering::SeqCst);
                Ok(())
            }
        }
    }

    /// Whether what this thread does now may yet be thrown away.
    pub fn is_before_turn() -> bool {
        outwards(watch().as_deref()).any(|recorder| recorder.is_ahead_of_turn)
    }

    /// How often any render of this process has [reached](Self::reach) out.
    pub fn times_reached() -> u64 {
        TIMES_REACHED.load(Ordering::SeqCst)
    }

    pub(crate) fn note_variable(whose: &Whose, name: &str) {
        note(|reads| _ = reads.variables.insert((whose.clone(), name.into())));
    }

    pub(super) fn note_listing(whose: &Whose) {
        note(|reads| _ = reads.listings.insert(whose.clone()));
    }

    fn record(&self) -> MutexGuard<'_, Reads> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn watch() -> Option<Arc<Watch>> {
    WATCH.with_borrow(Clone::clone)
}

fn under<T>(watch: Option<Arc<Watch>>, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Arc<Watch>>);

    impl Drop for Restore {
        fn drop(&mut self) {
            WATCH.set(self.0.take());
        }
    }

    let _restore = Restore(WATCH.replace(watch));
    work()
}

fn note(add: impl Fn(&mut Reads)) {
    WATCH.with_borrow(|watch| outwards(watch.as_deref()).for_each(|it| add(&mut it.record())));
}

fn outwards(innermost: Option<&Watch>) -> impl Iterator<Item = &Recorder> {
    std::iter::successors(innermost, |watch| watch.outer.as_deref()).map(|watch| &watch.recorder)
}
