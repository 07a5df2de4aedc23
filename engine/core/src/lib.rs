//! What the parts of the engine say to each other, and the terminal that they share.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

mod dispatch;
mod effect;
pub mod events;
mod exit;
mod fault;
pub mod folders;
mod property;
pub mod rehearsal;
pub mod task;
pub mod terminal;
pub mod trail;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use dispatch::{Course, Dispatch, Outcome};
pub use effect::{Effect, NewHost};
pub use exit::Exit;
pub use fault::{Fault, Result};
pub use property::Property;

/// A panic fails one task and no more, and no lock guards anything that it could leave half done.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
