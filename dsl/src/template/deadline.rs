//! Ends a render that has outlasted its task's `timeout`, or the run.
//!
//! A render is synchronous, so no runtime can stop it. It calls [`check`] as it works, and
//! whatever waits on its behalf does so every [`TICK`].

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{Result, session};

pub const TICK: Duration = Duration::from_millis(50);
/// What an interrupted run still gives a render, so that a task that has ended can be judged.
const GRACE: Duration = Duration::from_millis(250);
const INTERRUPTED: &str = "the run was interrupted";

/// Like the signals that set it, it is the whole process's.
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static STRETCH: Cell<Option<Stretch>> = const { Cell::new(None) };
}

/// Work that has gone on without a break.
#[derive(Clone, Copy)]
struct Stretch {
    began: Instant,
    limit: Option<Duration>,
}

impl Stretch {
    fn begin(limit: Option<Duration>) -> Self {
        Self { began: Instant::now(), limit }
    }
}

/// Gives the renders of `work` this long together, and lets [`interrupt`] end them. Any limit
/// around this one rests meanwhile, and starts afresh afterwards.
pub fn during<T>(limit: Option<Duration>, work: impl FnOnce() -> T) -> T {
    struct Resume(Option<Stretch>);

    impl Drop for Resume {
        fn drop(&mut self) {
            STRETCH.set(self.0.map(|outer| Stretch::begin(outer.limit)));
        }
    }

    let _resume = Resume(STRETCH.replace(Some(Stretch::begin(limit))));
    work()
}

/// As [`during`], afresh each time that `future` has waited, as it does for its host.
pub fn over<F: Future + Unpin>(
    limit: Option<Duration>,
    mut future: F,
) -> impl Future<Output = F::Output> {
    poll_fn(move |context| during(limit, || Pin::new(&mut future).poll(context)))
}

/// Lets `work` move to another thread, with the limit that holds on this one.
pub fn carried<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let limit = STRETCH.get().and_then(|stretch| stretch.limit);
    move || during(limit, work)
}

/// Ends every long render from now on.
pub fn interrupt() {
    IS_INTERRUPTED.store(true, Ordering::Release);
}

/// For work that must not even begin in a run that is ending.
pub fn check_interruption() -> Result<()> {
    if IS_INTERRUPTED.load(Ordering::Acquire) { Err(INTERRUPTED.into()) } else { Ok(()) }
}

/// The limit, if it has passed.
pub fn missed() -> Option<Duration> {
    let Stretch { began, limit } = STRETCH.get()?;
    limit.filter(|limit| began.elapsed() >= *limit)
}

/// Fails the whole render if its time is up.
pub fn check() -> Result<()> {
    if let Some(limit) = missed() {
        return Err(session::give_up(format!("Timed out after {} second(s).", limit.as_secs())));
    }
    let is_overdue = |stretch: Stretch| stretch.began.elapsed() >= GRACE;
    if IS_INTERRUPTED.load(Ordering::Acquire) && STRETCH.get().is_some_and(is_overdue) {
        return Err(session::give_up(INTERRUPTED.into()));
    }
    Ok(())
}

/// Runs work that cannot [`check`] on a thread of its own, which is left behind if time is up.
pub fn detached<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().spawn(move || drop(sender.send(work())));
    thread.map_err(|cause| format!("cannot start a thread: {cause}"))?;
    loop {
        match receiver.recv_timeout(TICK) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => check()?,
            Err(RecvTimeoutError::Disconnected) => return Err("its thread panicked".into()),
        }
    }
}
