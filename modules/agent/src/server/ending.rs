//! The end of an agent: after a goodbye, or after its link has dropped.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use native::process::halt;
use wire::protocol::{Origin, Recovery, Urgency};

use super::{Running, Server};
use crate::attempts::Ledger;
use crate::{lock, python, queue, stage};

/// How long cancelled work gets to end, apart from the time in which its commands are stopped.
const GRACE: Duration = Duration::from_secs(5);
const PULSE: Duration = Duration::from_millis(50);
/// The streams of a connection that ends are all closed within this time.
const CLOSING: Duration = Duration::from_secs(1);

impl Server {
    /// Stops all work, and leaves nothing behind but what an interrupted run has missed.
    pub(super) fn leave(&self) {
        stage::let_go();
        self.stop_all();
        python::stop_idle();
        queue::reserve(Duration::ZERO);
        queue::release_all();
        let has_news = {
            let requests = lock(&self.requests);
            requests.interrupted && !requests.undelivered.is_empty()
        };
        match self.line.ledger() {
            Some(ledger) if has_news => self.finish_alone(ledger),
            ledger => ledger.into_iter().for_each(Ledger::remove),
        }
        if let Some(store) = &self.store {
            self.start.predecessors.iter().for_each(|token| store.folder(*token).remove_if_dead());
            store.prune();
        }
    }

    /// `silence` is for how long the controller had not been heard when the link dropped.
    pub(super) fn outlive_link(&self, silence: Duration) {
        self.line.hang_up();
        stage::let_go();
        // Nobody is waiting now, so nothing is to be killed in a hurry.
        halt::set_urgency(Urgency::Gentle);
        if self.store.is_none() && self.start.origin == Origin::Direct {
            // Its link was a pipe to the controller itself.
            return self.leave();
        }
        let (silence_limit, reconnect_limit) =
            (self.start.silence_limit, self.start.reconnect_limit);
        let absence = reconnect_limit.saturating_sub(silence.saturating_sub(silence_limit));
        if !self.line.outlives_controller() {
            queue::reserve(absence);
        }
        std::thread::scope(|scope| {
            if queue::has_turn() {
                let let_go = || self.let_go_of_places(absence.saturating_sub(CLOSING));
                let _ = std::thread::Builder::new().spawn_scoped(scope, let_go);
            }
            match self.line.ledger() {
                Some(ledger) => self.finish_alone(ledger),
                None => self.stop_all(),
            }
        });
        let finished = Instant::now();
        while let Some(ledger) = self.line.ledger().filter(|ledger| ledger.keeps_in_memory())
            && finished.elapsed() < silence_limit + reconnect_limit
        {
            ledger.pulse();
            std::thread::sleep(PULSE);
        }
    }

    /// The tasks that still run have holds of their own. A dead controller will not come back.
    fn let_go_of_places(&self, absence: Duration) {
        std::thread::sleep(CLOSING);
        if self.line.outlives_controller() {
            queue::reserve(Duration::ZERO);
        } else if !self.line.ledger().is_some_and(Ledger::is_retired) {
            queue::reserve(absence);
        }
        queue::release_all();
    }

    fn stop_all(&self) {
        self.transfers.abandon();
        lock(&self.requests).running.values_mut().for_each(Running::cancel);
        self.await_end_of(|_| true);
    }

    /// Gives up on work that does not heed its cancellation, such as a read from a dead disk.
    pub(super) fn await_end_of(&self, is_awaited: impl Fn(&Running) -> bool) {
        let mut since = Instant::now();
        loop {
            if halt::is_under_way() {
                since = Instant::now();
            }
            let requests = lock(&self.requests);
            if !requests.running.values().any(&is_awaited) || since.elapsed() > GRACE {
                return;
            }
            drop(self.finished.wait_timeout(requests, PULSE));
        }
    }

    /// Lets the work end, and stores its outcomes for a successor.
    fn finish_alone(&self, ledger: &Ledger) {
        self.transfers.abandon();
        let mut unstored: HashSet<u64> = {
            let requests = &mut *lock(&self.requests);
            let (kept, dropped): (Vec<_>, Vec<_>) =
                requests.running.iter_mut().partition(|(_, it)| it.recovery == Recovery::Collect);
            dropped.into_iter().for_each(|(_, running)| running.cancel());
            kept.into_iter().map(|(id, _)| id).chain(requests.undelivered.keys()).copied().collect()
        };
        // If a write fails, the successor finds nothing and says that the outcome is unknown.
        let _ = ledger.write_held(&Vec::from_iter(unstored.iter().copied()));
        let hung_up = Instant::now();
        loop {
            ledger.pulse();
            let mut requests = lock(&self.requests);
            for (id, outcome) in requests.undelivered.drain() {
                let _ = ledger.write_outcome(id, &outcome);
                unstored.remove(&id);
            }
            if unstored.is_empty() && (requests.running.is_empty() || hung_up.elapsed() > GRACE) {
                return;
            }
            let unwanted = requests.running.iter_mut().filter(|(id, _)| ledger.is_cancelled(**id));
            unwanted.for_each(|(_, running)| running.cancel());
            drop(self.finished.wait_timeout(requests, PULSE));
        }
    }
}
