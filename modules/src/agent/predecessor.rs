//! Takes over from an agent whose link dropped, and collects what it was working on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::attempts::Folder;
use crate::protocol::Outcome;

const GLANCE: Duration = Duration::from_millis(10);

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

    pub fn collect(&self, id: u64, cancelled: &AtomicBool) -> Outcome {
        // It may have served a controller that died without a word.
        self.folder.retire();
        let found = self.wait_for(|| {
            if cancelled.load(Ordering::Relaxed) {
                self.folder.cancel(id);
            }
            match self.folder.held() {
                Some(held) if !held.contains(&id) => Some(Outcome::NotBegun),
                _ => self.folder.outcome(id),
            }
        });
        found.unwrap_or_else(|| Outcome::Unknown("the agent left no result on the host".into()))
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
