//! Random plays under random faults, over real SSH. Each task writes its arguments in a ledger on
//! the host, and the ledger is held against what the run reports: see [`rules::Rule`].
//!
//! `LEDGER_SEEDS=0..2000 tests/run --test e2e ledger:: -- --nocapture` is the full run.

mod faults;
mod play;
mod rules;

use std::collections::BTreeMap;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;

use crate::support::{Folder, Running, Sshd, comes_true, failures_among};
use faults::{Fault, SILENCE_LIMIT};
use play::{Play, Variables};
use rules::{Breach, Rule, Sitting};

const MOST_SITTINGS: usize = 8;

/// Each host is an account whose home is a disk of its own. So is the controller's state.
const SETUP: &str = "
    mkdir -m 777 /run/ledgers /run/state
    mount -t tmpfs state /run/state
    for name in a b; do
      account $name
      mount -t tmpfs -o uid=$uid,mode=700 home /home/$name
    done";

/// How often each thing has happened, for the summary.
type Counts = Mutex<BTreeMap<String, usize>>;

fn count(counts: &Counts, what: impl Into<String>) {
    *counts.lock().unwrap().entry(what.into()).or_default() += 1;
}

#[test]
fn no_fault_makes_a_run_overlap_misreport_repeat_or_hang() {
    let seeds = std::env::var("LEDGER_SEEDS").unwrap_or("0..16".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap()).collect();
    let (counts, workers) = (Counts::default(), (seeds.len() / 4).clamp(1, 12));
    let failures = failures_among(seeds, workers, machine, |machine, seed| {
        let mut trial = Trial::new(machine, seed, &counts);
        let breaches = trial.run();
        count(&counts, "runs");
        breaches.iter().for_each(|(rule, _)| count(&counts, format!("BROKEN: {rule:?}")));
        if breaches.is_empty() {
            Ok(())
        } else {
            Err(format!("== seed {seed}: {breaches:?}\n{}", trial.story))
        }
    });
    println!("{:#?}", counts.into_inner().unwrap());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn machine() -> Sshd {
    let machine = Sshd::machine(SETUP);
    fs::write(machine.inside("/run/mark.sh"), include_str!("mark.sh")).unwrap();
    machine
}

struct Trial<'a> {
    machine: &'a Sshd,
    counts: &'a Counts,
    random: Rng,
    play: Play,
    folder: Folder,
    ledger: String,
    rival: Option<Running>,
    /// All that has happened, for the message of a failure.
    story: String,
}

impl<'a> Trial<'a> {
    fn new(machine: &'a Sshd, seed: u64, counts: &'a Counts) -> Self {
        let (mut random, ledger) = (Rng::with_seed(seed), format!("/run/ledgers/{seed}"));
        let play = Play::random(&mut random, &ledger);
        machine.shell(&format!(
            "rm -rf /run/state/* /home/*/.ansible_async; install -m 666 /dev/null {ledger}"
        ));
        let login = if random.u8(..3) == 0 { "ansible_ssh_args=" } else { "" };
        let hosts = play::HOSTS
            .map(|it| format!("{it} ansible_user={it} understudy_queue_dir={ledger}.{it} {login}"));
        let folder = machine
            .folder(&hosts.each_ref().map(String::as_str))
            .file("play.yml", play.text())
            .file("rival.yml", play.rival())
            .env("ANSIBLE_SSH_CONTROL_PATH_DIR", machine.files.root().to_str().unwrap())
            .env("UNDERSTUDY_SILENCE_LIMIT", SILENCE_LIMIT.as_secs().to_string())
            .env("UNDERSTUDY_RECONNECT_LIMIT", "6")
            .env("UNDERSTUDY_QUEUE", play.is_queued.to_string());
        Self { machine, counts, random, story: play.text(), play, folder, ledger, rival: None }
    }

    fn ledger(&self) -> String {
        fs::read_to_string(self.machine.inside(&self.ledger)).unwrap()
    }

    fn run(&mut self) -> Vec<Breach> {
        let faults: Vec<_> =
            (0..self.random.usize(1..4)).map(|_| Fault::random(&mut self.random)).collect();
        let mut sittings = Vec::new();
        let ended = catch_unwind(AssertUnwindSafe(|| {
            self.sit_until_done(&faults, &mut sittings);
            if let Some(rival) = self.rival.take() {
                self.story += &format!("-- the rival\n{}", rival.finish());
            }
        }));
        let ledger = self.ledger();
        self.story += &format!("-- the ledger\n{ledger}");
        let mut breaches = rules::breaches(&self.play, &sittings, &ledger);
        let has_succeeded = sittings.last().is_some_and(|last| last.status == 0);
        count(
            self.counts,
            if has_succeeded { "runs that succeeded" } else { "runs that did not succeed" },
        );
        if ended.is_err() {
            breaches.push((Rule::Ends, "it hangs".into()));
        } else if !has_succeeded && !faults.iter().any(|fault| fault.may_lose_a_job()) {
            breaches.push((Rule::Ends, "it cannot be finished".into()));
        }
        breaches
    }

    fn sit_until_done(&mut self, faults: &[Fault], sittings: &mut Vec<Sitting>) {
        let (mut variables, mut words) = (Variables::new(), vec!["run", "-i", "hosts", "play.yml"]);
        for number in 0..MOST_SITTINGS {
            let sitting = self.sit(&words, &variables, faults.get(number).copied());
            // Killed as it ended, the run had succeeded with the variables of that time.
            if let Some(last) =
                sittings.last_mut().filter(|_| sitting.output.contains("nothing to resume"))
            {
                return last.status = 0;
            }
            words = vec!["resume"];
            words.extend(sitting.output.contains("--rerun-unknown").then_some("--rerun-unknown"));
            let status = sitting.status;
            sittings.push(sitting);
            if status == 0 {
                return;
            }
            if number >= 2 || self.random.u8(..4) > 0 {
                fs::write(self.machine.inside(&format!("{}.repaired", self.ledger)), "").unwrap();
            }
            if number < 3 && self.random.u8(..3) == 0 {
                variables.change(&mut self.random);
                count(self.counts, "changes of a variable");
            }
        }
    }

    fn sit(&mut self, words: &[&str], variables: &Variables, fault: Option<Fault>) -> Sitting {
        self.folder.write("variables.yml", variables.text());
        self.folder.write("events", "");
        let mut command = self.folder.command(words);
        command
            .env("UNDERSTUDY_EVENTS", "events")
            .env("XDG_STATE_HOME", self.machine.inside("/run/state"));
        let mut run = Running::start(command, self.folder.root());
        self.story += &format!("-- {words:?} with {}, under {fault:?}\n", variables.text());
        if let Some(fault) = fault {
            self.wait_for_a_moment(&mut run);
            if !run.has_ended() && fault.strike(&mut run, self.machine, &mut self.random).is_some()
            {
                count(self.counts, format!("{fault:?}"));
            }
        }
        let outcome = run.finish();
        fault.inspect(|fault| fault.mend(self.machine));
        count(self.counts, "sittings");
        self.story +=
            &format!("{outcome}-- the ledger has {} lines\n", self.ledger().lines().count());
        let (events, status) = (self.folder.read("events"), outcome.status);
        Sitting {
            variables: variables.clone(),
            output: outcome.stdout + &outcome.stderr,
            events,
            status,
        }
    }

    /// The rival joins the queue as soon as the run has its turn.
    fn wait_for_a_moment(&mut self, run: &mut Running) {
        let before = self.ledger().lines().count();
        let later = self.random.usize(..self.play.tasks.len() * if before == 0 { 4 } else { 2 });
        let reach = |trial: &Self, run: &mut Running, lines| {
            comes_true(|| run.has_ended() || trial.ledger().lines().count() > before + lines)
        };
        reach(self, run, 0);
        if self.play.is_queued && self.rival.is_none() {
            self.rival = Some(self.folder.start(["run", "-i", "hosts", "rival.yml"]));
        }
        reach(self, run, later);
        sleep(Duration::from_micros(self.random.u64(..30_000)));
    }
}
