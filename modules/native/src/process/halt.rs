//! Stopping a task's processes, as urgently as the controller has asked.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use machine::processes::{self, Process, ProcessId};
use wire::protocol::Urgency;

/// For how long a command may clean up after a gentle request.
const CLEANING_UP: Duration = Duration::from_secs(30);
const GLANCE: Duration = Duration::from_millis(20);

static URGENCY: Mutex<Urgency> = Mutex::new(Urgency::Prompt);
static UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

/// Holds for every task of this process that is cancelled from now on, or is being stopped.
pub fn set_urgency(urgency: Urgency) {
    let mut current = URGENCY.lock().unwrap_or_else(PoisonError::into_inner);
    if *current != Urgency::Immediate {
        *current = urgency;
    }
}

pub fn urgency() -> Urgency {
    *URGENCY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_under_way() -> bool {
    UNDER_WAY.load(Ordering::Relaxed) > 0
}

/// One task's processes, which are to be stopped.
pub struct Halt<'a> {
    pub find: &'a dyn Fn() -> Vec<ProcessId>,
    /// Picks a package manager that does not go by the name of one.
    pub is_package_manager: &'a dyn Fn(&Process) -> bool,
    pub urgency: &'a dyn Fn() -> Urgency,
}

impl Halt<'_> {
    /// `rest` passes the time, and can meanwhile read what the processes print.
    pub fn run(&self, mut rest: impl FnMut(Duration)) {
        UNDER_WAY.fetch_add(1, Ordering::Relaxed);
        let is_manager = |id: &ProcessId| {
            processes::manages_packages(&id.name())
                || Process::read(id.pid).as_ref().is_some_and(self.is_package_manager)
        };
        // Nothing else is signalled meanwhile: sudo would pass it on, and a pipe would break.
        let managers: Vec<_> = (self.find)().into_iter().filter(is_manager).collect();
        while (self.urgency)() == Urgency::Gentle && managers.iter().any(|it| it.is_alive()) {
            rest(GLANCE);
        }
        let grace = || match (self.urgency)() {
            Urgency::Gentle => CLEANING_UP,
            Urgency::Prompt => processes::GRACE,
            Urgency::Immediate => Duration::ZERO,
        };
        processes::stop_within(grace, self.find, rest);
        UNDER_WAY.fetch_sub(1, Ordering::Relaxed);
    }
}
