//! Work on a task whose turn has not come, and may never. It must leave nothing behind.
//!
//! The thread knows whether it is guessing, since files are read and warnings given far below
//! whoever asked.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
}

pub fn is_on() -> bool {
    IS_ON.get()
}

/// All of `future` is a guess, on whichever thread it runs.
pub async fn over<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    poll_fn(|context| with(true, || future.as_mut().poll(context))).await
}

/// For what is read once for the whole run, by whoever needs it first.
pub(crate) fn aside<T>(work: impl FnOnce() -> T) -> T {
    with(false, work)
}

fn with<T>(is_on: bool, work: impl FnOnce() -> T) -> T {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_ON.set(self.0);
        }
    }

    let _restore = Restore(IS_ON.replace(is_on));
    work()
}
