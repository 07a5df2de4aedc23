//! Takes over from an agent whose link dropped, and collects what it was working on.

use std::time::{Duration, Instant};

use machine::processes;
use native::process::halt::{self, Halt};
use native::roll::Roll;
use rustix::process::{Pid, Signal, kill_process};
use wire::protocol::{Outcome, Urgency};

use super::attempts::Folder;

const GLANCE: Duration = Duration::from_millis(10);
/// For how long a command whose agent has died may run on.
const ORPHAN_PATIENCE: Duration = Duration::from_secs(15);

/// Whether an outcome that is being collected is still wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    Waiting,
    Cancelled,
    /// The link has dropped again, and the next agent will ask.
    Postponed,
}

pub struct Predecessor {
    pub folder: Folder,
    /// For how long it may show no pulse before it counts as frozen.
    pub patience: Duration,
}

impl Predecessor {
    /// Returns once it accepts no more requests. `meanwhile` is called all through the wait.
    pub fn retire(&self, mut meanwhile: impl FnMut()) {
        self.folder.retire();
        self.wait_for(|| {
            meanwhile();
            self.folder.held()
        });
    }

    pub fn collect(&self, id: u64, interest: impl Fn() -> Interest) -> Option<Outcome> {
        // It may have served a controller that died without a word.
        self.folder.retire();
        self.wait_for(|| {
            match interest() {
                Interest::Waiting => {}
                Interest::Cancelled => self.folder.cancel(id),
                Interest::Postponed => return Some(None),
            }
            match self.folder.held() {
                Some(held) if !held.contains(&id) => Some(Some(Outcome::NotBegun)),
                _ => self.folder.outcome(id).map(Some),
            }
        })?
    }

    /// Looks until there is something to find, or the predecessor is gone.
    fn wait_for<T>(&self, mut look: impl FnMut() -> Option<T>) -> Option<T> {
        let (mut pulse, mut pulse_seen) = (self.folder.last_pulse(), Instant::now());
        loop {
            // In this order, because its last act may be to write what is looked for.
            let alive = self.folder.is_alive();
            let found = look();
            if found.is_some() || !alive {
                return found;
            }
            let latest = self.folder.last_pulse();
            if latest != pulse {
                (pulse, pulse_seen) = (latest, Instant::now());
            } else if pulse_seen.elapsed() > self.patience {
                self.kill();
                return look();
            }
            std::thread::sleep(GLANCE);
        }
    }

    /// A frozen agent might thaw, and start a task that was reported as failed long before.
    fn kill(&self) {
        // The lock shows that the pid is still its own.
        if let Some(pid) = self.folder.pid().filter(|pid| *pid > 1).and_then(Pid::from_raw)
            && self.folder.is_alive()
        {
            let _ = kill_process(pid, Signal::KILL);
        }
    }
}

/// Returns once a dead agent's commands have ended, so that none goes on after its task has failed.
pub fn outlast(orphans: &Roll, interest: impl Fn() -> Interest) {
    let leaders = || -> Vec<i32> {
        let running = orphans.running().into_iter().flatten();
        running.filter(|command| command.is_own).map(|command| command.pid).collect()
    };
    let began = Instant::now();
    while interest() == Interest::Waiting && began.elapsed() < ORPHAN_PATIENCE {
        if leaders().is_empty() {
            return;
        }
        std::thread::sleep(GLANCE);
    }
    if interest() != Interest::Postponed {
        let groups = leaders();
        let find = || processes::with_descendants(|process| groups.contains(&process.group));
        let urgency = || match interest() {
            Interest::Cancelled => halt::urgency(),
            _ => Urgency::Gentle,
        };
        Halt { find: &find, is_package_manager: &|_| false, urgency: &urgency }
            .run(std::thread::sleep);
        // This takes them off the list.
        leaders();
    }
}
