//! Finding all the processes that a command started, and stopping them.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

pub use system::*;

/// The time between SIGTERM and SIGKILL.
pub const GRACE: Duration = Duration::from_secs(1);

/// How long to go on with SIGKILL. What outlasts this is stuck in the kernel, or is not ours.
const KILL_PATIENCE: Duration = Duration::from_secs(2);

/// Programs and modules that leave a host's packages broken if they are stopped halfway.
const PACKAGE_MANAGERS: &str = "apk apt apt-get aptitude dnf dnf-3 dnf5 dpkg emerge flatpak \
    microdnf pacman pip pip3 portage rpm snap tdnf yum zypper";

/// Names one process for the length of a boot: numbers are reused, but not within a clock tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProcessId {
    pub pid: i32,
    pub start_tick: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Process {
    pub id: ProcessId,
    pub parent: i32,
    pub group: i32,
    zombie: bool,
}

impl ProcessId {
    pub fn is_alive(self) -> bool {
        Process::read(self.pid).is_some_and(|process| process.id == self && !process.zombie)
    }

    /// Returns whether the process was there to take the signal.
    pub fn signal(self, signal: Signal) -> bool {
        self.is_alive() && self.as_pid().is_some_and(|pid| kill_process(pid, signal).is_ok())
    }

    pub fn as_pid(self) -> Option<Pid> {
        Pid::from_raw(self.pid.max(0))
    }
}

impl Process {
    /// Whether it was started with this `NAME=value` in its environment.
    pub fn inherited(&self, variable: &str) -> bool {
        system::environment(self.id.pid)
            .is_ok_and(|all| all.split(|&byte| byte == 0).any(|entry| entry == variable.as_bytes()))
    }
}

/// The living processes that `is_root` picks and all below them, parents first. Never this one.
pub fn with_descendants(is_root: impl Fn(&Process) -> bool) -> Vec<ProcessId> {
    let mut found = Vec::new();
    let mut children: HashMap<i32, Vec<Process>> = HashMap::new();
    let others = system::pids().filter(|&pid| pid != own_pid());
    for process in others.filter_map(Process::read) {
        if is_root(&process) {
            found.push(process);
        } else {
            children.entry(process.parent).or_default().push(process);
        }
    }
    found.sort_by_key(|process| process.id.start_tick);
    descend(found, |pid| children.remove(&pid).unwrap_or_default())
}

/// Sends SIGTERM, and after [`GRACE`] SIGKILL, until `find` finds nothing and all it found is gone.
pub fn stop(find: impl Fn() -> Vec<ProcessId>) {
    stop_within(|| GRACE, find, std::thread::sleep);
}

/// As [`stop`], with a grace that may be cut short, and with `rest` to pass the time.
pub fn stop_within(
    grace: impl Fn() -> Duration,
    find: impl Fn() -> Vec<ProcessId>,
    mut rest: impl FnMut(Duration),
) {
    let (started, mut first_kill) = (Instant::now(), None::<Instant>);
    let mut pause = Duration::from_millis(2);
    let mut living = find();
    for process in &living {
        process.signal(Signal::TERM);
        // A stopped process would not see the signal.
        process.signal(Signal::CONT);
    }
    while !living.is_empty() && first_kill.is_none_or(|kill| kill.elapsed() < KILL_PATIENCE) {
        rest(pause);
        let grace_left = grace().saturating_sub(started.elapsed());
        pause = (pause * 2).min(grace_left).clamp(Duration::from_millis(10), GRACE / 10);
        living.retain(|process| process.is_alive());
        if living.is_empty() || grace_left.is_zero() {
            let known: HashSet<_> = living.iter().copied().collect();
            living.extend(find().into_iter().filter(|process| !known.contains(process)));
        }
        if grace_left.is_zero() {
            first_kill.get_or_insert_with(Instant::now);
            living.retain(|process| process.signal(Signal::KILL));
        }
    }
}

/// Stops a process and all below it, and those that have `NAME=value` in their environment.
pub fn stop_marked(pid: i32, mark: Option<&str>) {
    stop(|| with_descendants(|it| it.id.pid == pid || mark.is_some_and(|mark| it.inherited(mark))));
}

pub fn own_pid() -> i32 {
    rustix::process::getpid().as_raw_pid()
}

fn descend(
    mut found: Vec<Process>,
    mut children_of: impl FnMut(i32) -> Vec<Process>,
) -> Vec<ProcessId> {
    let mut next = 0;
    while let Some(process) = found.get(next) {
        found.extend(children_of(process.id.pid));
        next += 1;
    }
    found.into_iter().filter(|process| !process.zombie).map(|process| process.id).collect()
}

pub fn manages_packages(name: &str) -> bool {
    PACKAGE_MANAGERS.split(' ').any(|manager| manager == name)
}
