//! The seeded fault run. In each round several hosts play `faults.yml`, and each suffers one fault.
//!
//! `FAULTS=1000 SEED=1 cargo test --test e2e connection::faults -- --nocapture` is the full run.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use rustix::fs::OFlags;
use rustix::process::{Pid, Signal};
use serde_json::Value as Json;

use super::seeded_machine;
use crate::support::{Process, Sshd, processes, wait_until};

const HOSTS: usize = 8;
const STEPS: usize = 6;
const JOB_STEPS: [usize; 2] = [1, 2];

/// Each host is an account whose home, which holds its records, is a small disk of its own. It
/// may become the account `other-NAME`.
const SETUP: &str = "
    mkdir -m 777 /run/ledgers
    for number in 0 1 2 3 4 5 6 7; do
      for name in host$number other-host$number; do
        account $name
        mount -t tmpfs -o uid=$uid,mode=700 home /home/$name
      done
      echo \"host$number ALL=(ALL) NOPASSWD: ALL\" >>/etc/sudoers
    done";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    KillAgent,
    KillSupervisor,
    KillSsh,
    FreezeAgent,
    CutFrame,
    GarbleFrame,
    FillDisk,
    PanicWorker,
}

const FAULTS: [Fault; 8] = {
    use Fault::*;
    [KillAgent, KillSupervisor, KillSsh, FreezeAgent, CutFrame, GarbleFrame, FillDisk, PanicWorker]
};

struct Host<'a> {
    sshd: &'a Sshd,
    name: String,
    becomes: bool,
    keeps_login: bool,
    fault: Fault,
    /// The fault comes soon after this step has begun.
    step: usize,
    random: Rng,
}

#[test]
fn no_fault_hangs_a_run_repeats_a_command_or_misreports_one() {
    let number = |name: &str, default: u64| {
        std::env::var(name).map_or(default, |text| text.parse().unwrap())
    };
    let (wanted, seed) = (number("FAULTS", 6), number("SEED", 1));
    // A round is mostly waiting, so a long run plays several at once.
    let machines = wanted.div_ceil(100).min(4);
    let mut random = Rng::with_seed(seed);
    let mut injected = BTreeMap::<Fault, u64>::new();
    std::thread::scope(|scope| {
        let forks = (0..machines).map(|_| random.fork());
        let runs: Vec<_> = forks
            .map(|random| scope.spawn(move || play_rounds(wanted.div_ceil(machines), random)))
            .collect();
        for fault in runs.into_iter().flat_map(|run| run.join().unwrap()) {
            *injected.entry(fault).or_default() += 1;
        }
    });
    println!("seed {seed}: {} faults: {injected:?}", injected.values().sum::<u64>());
}

fn play_rounds(wanted: u64, mut random: Rng) -> Vec<Fault> {
    let users: Vec<String> = (0..HOSTS).map(|n| format!("host{n} other-host{n}")).collect();
    let sshd = seeded_machine(SETUP, &users.join(" "));
    let mut injected = Vec::new();
    while (injected.len() as u64) < wanted {
        injected.extend(play_round(&sshd, &mut random));
    }
    injected
}

/// Gives the faults that found their mark.
fn play_round(sshd: &Sshd, random: &mut Rng) -> Vec<Fault> {
    sshd.shell("rm -rf /run/ledgers/* /home/*/.ansible_async /home/*/filler");
    let mut hosts: Vec<Host> =
        (0..HOSTS).map(|number| Host::new(sshd, number, random.fork())).collect();
    let lines: Vec<String> = hosts.iter().map(Host::inventory_line).collect();
    let folder = sshd.folder(&lines.iter().map(String::as_str).collect::<Vec<_>>());
    let folder = folder.env("UNDERSTUDY_SILENCE_LIMIT", "3");
    let running = folder.start_play(include_str!("faults.yml"), ["-f", "20"]);
    let (controller, over) = (running.pid(), &AtomicBool::new(false));

    let (outcome, struck) = std::thread::scope(|scope| {
        let strikes: Vec<_> = hosts
            .iter_mut()
            .map(|host| scope.spawn(move || host.strike(controller, over)))
            .collect();
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| running.finish()));
        over.store(true, Ordering::Relaxed);
        (outcome, strikes.into_iter().map(|strike| strike.join().unwrap()).collect::<Vec<_>>())
    });
    let outcome = outcome.unwrap().succeeds();
    // A job's supervisor holds its result until the disk has room.
    sshd.shell("for home in /home/*host*; do mount -o remount,size=1g $home; done");
    // What was frozen too late to matter thaws now. If that ran anything, the ledgers would show it.
    wait_until("the hosts are quiet", || {
        let left = processes().filter(|it| hosts.iter().any(|host| host.owns(it)));
        left.filter_map(|process| process.signal(Signal::CONT)).count() == 0
    });
    for host in &hosts {
        let reported: Vec<Json> =
            serde_json::from_str(&folder.read(&format!("{}.json", host.name))).unwrap();
        if let Err(why) = host.judge(&reported) {
            let Host { name, fault, step, .. } = host;
            panic!(
                "{name}, {fault:?} at step {step}: {why}\n{}\n{}\n{outcome}",
                host.ledger(),
                Json::from(reported)
            );
        }
    }
    hosts.iter().zip(struck).filter(|(_, struck)| *struck).map(|(host, _)| host.fault).collect()
}

impl<'a> Host<'a> {
    fn new(sshd: &'a Sshd, number: usize, mut random: Rng) -> Self {
        let fault = FAULTS[number];
        let step = match fault {
            Fault::KillSupervisor => JOB_STEPS[random.usize(..2)],
            Fault::FillDisk => random.usize(..3),
            // The items of a loop that is sent as a batch do not pass the switch.
            Fault::PanicWorker => [0, 1, 2, 5][random.usize(..4)],
            _ => random.usize(..STEPS),
        };
        let (becomes, keeps_login) = (random.bool(), random.bool());
        Self { sshd, name: format!("host{number}"), becomes, keeps_login, fault, step, random }
    }

    fn inventory_line(&self) -> String {
        let Self { name, becomes, .. } = self;
        // A supervisor lives only as long as its job, and a busy machine is slow to find it.
        let seconds = if self.fault == Fault::KillSupervisor { 1.0 } else { 0.2 };
        let panic_at = if self.fault == Fault::PanicWorker { self.step } else { STEPS };
        // A round ends only once the host has no process left, its sshd included.
        let arguments = match self.keeps_login {
            true => "ansible_ssh_extra_args=-oControlPersist=1s",
            false => "ansible_ssh_args=",
        };
        format!(
            "{name} {arguments} ansible_user={name} ansible_become={becomes} ansible_become_user=other-{name} \
             panic_at={panic_at} seconds={seconds}"
        )
    }

    fn ledger(&self) -> String {
        fs::read_to_string(self.sshd.inside(&format!("/run/ledgers/{}", self.name)))
            .unwrap_or_default()
    }

    fn homes(&self) -> [String; 2] {
        [format!("/home/{}", self.name), format!("/home/other-{}", self.name)]
    }

    /// Whether the process is inside this test's machine, and of one of this host's accounts.
    fn owns(&self, process: &Process) -> bool {
        let is_owner =
            |home: &String| fs::metadata(self.sshd.inside(home)).unwrap().uid() == process.uid;
        process.uid != 0 && self.sshd.contains(process.pid) && self.homes().iter().any(is_owner)
    }

    fn pick(&mut self, name: &str) -> Option<Process> {
        let found: Vec<Process> =
            processes().filter(|it| it.name == name && self.owns(it)).collect();
        self.random.choice(found)
    }

    /// False if the moment passed with nothing to strike.
    fn strike(&mut self, controller: Pid, over: &AtomicBool) -> bool {
        if self.fault == Fault::PanicWorker {
            return true;
        }
        while !self.ledger().contains(&format!("began {}", self.step))
            && !over.load(Ordering::Relaxed)
        {
            sleep(Duration::from_millis(10));
        }
        sleep(Duration::from_millis(self.random.u64(..250)));
        !over.load(Ordering::Relaxed) && self.inject(controller).is_some()
    }

    fn inject(&mut self, controller: Pid) -> Option<()> {
        match self.fault {
            Fault::KillAgent => self.pick("understudy-link")?.signal(Signal::KILL),
            Fault::FreezeAgent => self.pick("understudy-link")?.signal(Signal::STOP),
            Fault::KillSupervisor => self.pick("understudy-job")?.signal(Signal::KILL),
            Fault::KillSsh => {
                let is_ours = |it: &Process| {
                    it.parent == controller.as_raw_pid() && it.read("cmdline").contains(&self.name)
                };
                processes().find(is_ours)?.signal(Signal::KILL)
            }
            Fault::CutFrame | Fault::GarbleFrame => self.damage_frame(),
            Fault::FillDisk => {
                let fill = |home| {
                    format!(
                        "mount -o remount,size=$(($(du -sk {home} | cut -f1) + 64))k {home}; cat /dev/zero >{home}/filler; true;"
                    )
                };
                self.sshd.shell(&self.homes().map(fill).concat());
                Some(())
            }
            Fault::PanicWorker => None,
        }
    }

    /// Holds the reader of one direction of the link still, and tampers with what waits for it.
    fn damage_frame(&mut self) -> Option<()> {
        // A become user's frames travel inside those of the login.
        let agent =
            self.pick("understudy-link").filter(|it| !it.read("cmdline").contains("relayed"))?;
        let to_controller = self.random.bool();
        let reader = if to_controller { self.pick("sshd")? } else { agent.clone() };
        let path = format!("/proc/{}/fd/{}", agent.pid, if to_controller { 4 } else { 3 });
        let mut pipe = File::options()
            .read(true)
            .write(true)
            .custom_flags(OFlags::NONBLOCK.bits() as i32)
            .open(path)
            .ok()?;
        reader.signal(Signal::STOP)?;
        let mut bytes = Vec::new();
        for _ in 0..100 {
            sleep(Duration::from_millis(10));
            let _ = pipe.read_to_end(&mut bytes);
            if !bytes.is_empty() {
                break;
            }
        }
        let at = self.random.choice(0..bytes.len());
        match at {
            Some(at) if self.fault == Fault::CutFrame => bytes.truncate(at),
            Some(at) => bytes[at] ^= self.random.u8(1..),
            None => {}
        }
        let _ = pipe.write_all(&bytes);
        reader.signal(Signal::CONT);
        at.map(drop)
    }

    fn judge(&self, reported: &[Json]) -> Result<(), String> {
        let (ledger, mut lost) = (self.ledger(), Vec::new());
        for (step, result) in reported.iter().enumerate() {
            let count = |what| ledger.matches(&format!("{what} {step}")).count();
            let is_whole = result["stdout"] == format!("output of {step}") && result["rc"] == step;
            let claims_an_end = result["rc"] == step || result["failed"] != true;
            match (count("began"), count("ended")) {
                (2.., _) => return Err(format!("step {step} ran twice")),
                (1, 1) if is_whole => {}
                _ if claims_an_end => return Err(format!("step {step} is misreported")),
                _ => lost.push(step),
            }
        }
        if self.may_lose(&lost) { Ok(()) } else { Err(format!("it lost the steps {lost:?}")) }
    }

    /// Whether the fault excuses the failure of these steps. A dropped link excuses nothing.
    fn may_lose(&self, steps: &[usize]) -> bool {
        let are_jobs = steps.iter().all(|step| JOB_STEPS.contains(step));
        match self.fault {
            Fault::KillSsh | Fault::CutFrame | Fault::GarbleFrame => steps.is_empty(),
            // Steps 3 and 4 are one task.
            Fault::KillAgent | Fault::FreezeAgent => steps.len() <= 1 || steps == [3, 4],
            Fault::PanicWorker => steps == [self.step],
            Fault::KillSupervisor => are_jobs && steps.len() <= 1,
            Fault::FillDisk => are_jobs,
        }
    }
}
