//! One seed: a play, its faults, and the sittings that it takes to finish it.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use dsl::settings::Settings;
use fastrand::Rng;
use understudy_engine::{Choice, Extent, Store};

use crate::controller::{self, Controller, RECONNECT_LIMIT, SILENCE_LIMIT};
use crate::faults::{Fault, FullDisk, Journal};
use crate::hosts::{Hosts, Party};
use crate::play::{Play, Variables};
use crate::rules::{self, Breach, Rule, Sitting};

const MOST_SITTINGS: usize = 10;
/// Those that have faults, and after which a variable may change.
const TROUBLED_SITTINGS: usize = 3;
/// For the whole trial, on its own clock.
const LIMIT: Duration = Duration::from_secs(600);
/// The steps of the clock grow from the shortest to the longest while nothing moves.
const STEPS: [Duration; 2] = [Duration::from_millis(1), Duration::from_millis(64)];

pub struct Trial<'a> {
    folder: &'a Path,
    settings: Arc<Settings>,
    random: Rng,
    play: Play,
    variables: Variables,
    hosts: Hosts,
    rival: Option<Controller>,
    step: Duration,
    full_disk: Option<(FullDisk, Duration)>,
    /// How many more writes to its journal the controller lives to make.
    writes_left: Option<usize>,
    pub sittings: Vec<Sitting>,
    pub struck: Vec<Fault>,
    /// All that has happened, for the message of a failure.
    pub story: String,
}

impl<'a> Trial<'a> {
    pub fn new(folder: &'a Path, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let play = Play::random(&mut random, "ledger");
        let story = play.text();
        let _ = fs::remove_dir_all(folder.join("home/.local"));
        fs::write(folder.join("play.yml"), &story).unwrap();
        fs::write(folder.join("rival.yml"), play.rival()).unwrap();
        Self {
            folder,
            settings: Arc::new(controller::settings(folder, play.is_queued)),
            random,
            play,
            variables: Variables::new(),
            hosts: Hosts::default(),
            rival: None,
            step: STEPS[0],
            full_disk: None,
            writes_left: None,
            sittings: Vec::new(),
            struck: Vec::new(),
            story,
        }
    }

    /// What two trials of one seed must agree on.
    pub fn course(&self) -> (&str, Duration) {
        (&self.hosts.shell.ledger, self.hosts.now)
    }

    pub fn run(&mut self) -> Vec<Breach> {
        self.sit_until_done();
        let is_quiet =
            |it: &Self| it.hosts.shell.is_idle() && it.rival.iter().all(Controller::has_ended);
        while !(self.is_overdue() || is_quiet(self)) {
            self.step(None);
        }
        if let Some(rival) = self.rival.take() {
            self.story += &format!("-- the rival\n{}", rival.end(&self.variables).output);
        }
        self.story += &format!("-- the ledger\n{}", self.hosts.shell.ledger);
        let mut breaches = rules::breaches(&self.play, &self.sittings, &self.hosts.shell.ledger);
        if self.is_overdue() {
            breaches.push((Rule::Ends, "it hangs".into()));
        } else if self.story.contains("panicked") {
            breaches.push((Rule::Ends, "a worker panics".into()));
        } else if !self.has_succeeded() && !self.struck.contains(&Fault::KillSupervisor) {
            breaches.push((Rule::Ends, "it cannot be finished".into()));
        }
        breaches
    }

    pub fn has_succeeded(&self) -> bool {
        self.sittings.last().is_some_and(|last| last.status == 0)
    }

    fn is_overdue(&self) -> bool {
        self.hosts.now > LIMIT
    }

    fn sit_until_done(&mut self) {
        let (mut choice, troubled) =
            (Choice::New(Vec::new()), self.random.usize(1..=TROUBLED_SITTINGS));
        for number in 0..MOST_SITTINGS {
            let faults = if number < troubled { self.random.usize(1..3) } else { 0 };
            let sitting = self.sit(choice, faults);
            let rerun_unknown = sitting.output.contains("--rerun-unknown");
            self.sittings.push(sitting);
            let run = latest(&self.settings);
            // It may have been killed as it ended.
            if run.1 {
                return self.sittings.last_mut().unwrap().status = 0;
            }
            let (id, extra_variables) = (run.0, Vec::new());
            choice = Choice::Resume { id, rerun_unknown, extra_variables, extent: Extent::Whole };
            self.hosts.shell.is_repaired |= number >= 2 || self.random.u8(..4) > 0;
            if number < TROUBLED_SITTINGS && self.random.u8(..3) == 0 {
                self.variables.change(&mut self.random);
            }
            self.hosts.shut_until = Default::default();
            (0..self.random.usize(1..16)).for_each(|_| _ = self.step(None));
        }
    }

    fn sit(&mut self, choice: Choice, faults: usize) -> Sitting {
        fs::write(self.folder.join("variables.yml"), self.variables.text()).unwrap();
        self.story += &format!("-- {choice:?} with {}\n", self.variables.text());
        let run = Controller::start(Party::Run, &self.settings, choice, &self.hosts);
        let journal = Journal::of(self.folder, &latest(&self.settings).0);
        let reach = self.play.tasks.len() * if self.sittings.is_empty() { 8 } else { 4 };
        // Each strikes at a step in which something moves, or as soon after as it can.
        let mut due: Vec<_> = (0..faults)
            .map(|_| (self.random.usize(..reach), Fault::random(&mut self.random)))
            .collect();
        let (mut moves, mut length) = (0, 0);
        while !run.has_ended() && !self.is_overdue() {
            match &mut self.writes_left {
                None if !due.is_empty() => length = journal.length(),
                None => {}
                Some(left) => {
                    let is_last = || {
                        let now = journal.length();
                        *left = left
                            .saturating_sub((std::mem::replace(&mut length, now) != now).into());
                        *left == 0
                    };
                    if run.take_turns(32, is_last) {
                        self.hosts
                            .linked(Party::Run)
                            .into_iter()
                            .for_each(|it| self.hosts.hang_up(it));
                        break;
                    }
                }
            }
            moves += usize::from(self.step(Some(&run)));
            let struck = self.struck.len();
            due.retain(|(at, fault)| *at > moves || self.strike(*fault, &run, &journal).is_none());
            if self.struck[struck..].contains(&Fault::KillController) {
                break;
            }
        }
        (self.full_disk, self.writes_left) = (None, None);
        let sitting = run.end(&self.variables);
        let lines = self.hosts.shell.ledger.lines().count();
        self.story += &format!("{}-- status {} at line {lines}\n", sitting.output, sitting.status);
        sitting
    }

    /// Says whether anything is on the move. The rival joins as soon as the run has its turn.
    fn step(&mut self, run: Option<&Controller>) -> bool {
        run.into_iter()
            .chain(&self.rival)
            .filter(|it| !it.has_ended())
            .for_each(|it| it.step(self.step));
        let is_busy = self.hosts.step(self.step, &mut self.random);
        self.step = if is_busy { STEPS[0] } else { STEPS[1].min(self.step * 2) };
        self.full_disk.take_if(|(_, until)| *until <= self.hosts.now);
        if self.play.is_queued && self.rival.is_none() && !self.hosts.shell.ledger.is_empty() {
            self.rival =
                Some(Controller::start(Party::Rival, &self.settings, Choice::None, &self.hosts));
        }
        is_busy
    }

    /// `None` if there is nothing to strike.
    fn strike(&mut self, fault: Fault, run: &Controller, journal: &Journal) -> Option<()> {
        let Self { hosts, random, .. } = self;
        let (agent, share) = (random.choice(hosts.linked(Party::Run)), random.f64());
        match fault {
            Fault::KillController => {}
            Fault::KillWriter => self.writes_left = Some(random.usize(1..6)),
            Fault::Interrupt => run.interrupt(),
            Fault::DropLink => hosts.hang_up(agent?),
            Fault::StallLink => hosts.stall(agent?, SILENCE_LIMIT.mul_f64(share * 2.0)),
            Fault::CutHostOff => hosts.cut_off(agent?, RECONNECT_LIMIT.mul_f64(share * 2.0)),
            Fault::KillAgent => hosts.kill_agent(random)?,
            Fault::KillSupervisor => hosts.kill_supervisor(random)?,
            Fault::FillDisk | Fault::FillDiskBriefly if self.full_disk.is_some() => return None,
            Fault::FillDisk | Fault::FillDiskBriefly => {
                let time = if fault == Fault::FillDisk {
                    LIMIT
                } else {
                    Duration::from_secs_f64(share / 2.0)
                };
                // There may be room for the start of a record.
                let disk = FullDisk::at(journal.length() + random.u64(..16));
                self.full_disk = Some((disk, hosts.now + time));
            }
        }
        self.story += &format!("-- {fault:?} at line {}\n", hosts.shell.ledger.lines().count());
        self.struck.push(fault);
        Some(())
    }
}

/// The id of the run, and whether it has succeeded.
fn latest(settings: &Settings) -> (String, bool) {
    let run = Store::new(settings).and_then(|store| store.find(None)).unwrap();
    (run.id, run.has_succeeded)
}
