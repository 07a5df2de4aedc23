//! Lets logins begin only as fast as this machine can serve them.
//!
//! A key exchange takes a core for as much as a tenth of a second. Hundreds at once would slow each
//! other past their timeouts, and sound hosts would be reported unreachable. Yet a fixed limit
//! would let a few slow or dead hosts hold up all the others.

use std::num::NonZero;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

const TURNS_PER_CORE: usize = 8;
/// Other work may keep every core busy, so a turn also ends after this long.
const LONGEST_TURN: Duration = Duration::from_secs(5);
const GLANCE: Duration = Duration::from_millis(20);

pub struct Admission {
    cores: usize,
    turns: Semaphore,
    longest_turn: Duration,
}

impl Admission {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self { cores, turns: Semaphore::new(TURNS_PER_CORE * cores), longest_turn: LONGEST_TURN }
    }

    /// Runs a login in its turn. The turn ends early once a core is idle, since the login is then
    /// waiting for the network.
    pub async fn admit<T>(&self, login: impl Future<Output = T>) -> T {
        let turn = self.turns.acquire().await;
        tokio::pin!(login);
        tokio::select! {
            done = &mut login => return done,
            _ = timeout(self.longest_turn, self.idle_core()) => drop(turn),
        }
        login.await
    }

    async fn idle_core(&self) {
        loop {
            sleep(GLANCE).await;
            let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
            if has_idle_core(&load, self.cores) {
                return;
            }
        }
    }
}

/// The fourth field counts the threads that want a core. The reader is one of them, so a zero comes
/// from a kernel that does not count.
fn has_idle_core(load: &str, cores: usize) -> bool {
    let wanting = load.split([' ', '/']).nth(3).and_then(|count| count.parse().ok());
    wanting.is_some_and(|wanting: usize| (1..=cores).contains(&wanting))
}

#[cfg(test)]
mod tests {
    use std::future::pending;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use futures_util::FutureExt;
    use futures_util::future::join_all;
    use tokio::sync::Barrier;

    use super::*;

    #[test]
    fn a_core_is_idle_while_no_more_threads_run_than_there_are_cores() {
        assert!(has_idle_core("9.10 4.00 1.00 2/431 977\n", 2));
        assert!(!has_idle_core("0.10 0.00 0.00 3/431 977\n", 2));
        assert!(!has_idle_core("0.00 0.00 0.00 0/0 0\n", 2));
        assert!(!has_idle_core("", 2));
    }

    fn on_busy_machine(longest_turn: Duration) -> Admission {
        Admission { cores: 0, turns: Semaphore::new(4), longest_turn }
    }

    #[tokio::test]
    async fn a_busy_machine_begins_only_a_few_logins() {
        let (admission, begun) = (on_busy_machine(Duration::MAX), AtomicUsize::new(0));
        let login = || async {
            begun.fetch_add(1, Relaxed);
            pending::<()>().await
        };
        join_all((0..10).map(|_| admission.admit(login()))).now_or_never();
        assert_eq!(begun.load(Relaxed), 4);
    }

    #[tokio::test]
    async fn logins_that_do_not_end_give_their_turns_up() {
        let (admission, all_begun) = (on_busy_machine(GLANCE), Barrier::new(10));
        let logins = join_all((0..10).map(|_| admission.admit(all_begun.wait())));
        assert!(timeout(Duration::from_secs(60), logins).await.is_ok());
    }
}
