//! What goes wrong under a run.

use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use rustix::process::Signal;

use crate::support::{Process, Running, Sshd, processes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Kill(Part),
    /// For up to twice the silence limit.
    Stop(Part),
    Interrupt,
    /// For the rest of the sitting.
    FillDisk(Disk),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Controller,
    Ssh,
    Agent,
    Supervisor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disk {
    Controller,
    Host,
}

pub const SILENCE_LIMIT: Duration = Duration::from_secs(2);

impl Fault {
    pub fn random(random: &mut Rng) -> Self {
        let part =
            random.choice([Part::Controller, Part::Ssh, Part::Agent, Part::Supervisor]).unwrap();
        match random.u8(..12) {
            0..3 => Self::Kill(Part::Controller),
            3..7 => Self::Kill(part),
            7..9 => Self::Stop(part),
            9 => Self::Interrupt,
            10 => Self::FillDisk(Disk::Controller),
            _ => Self::FillDisk(Disk::Host),
        }
    }

    /// A job that is lost stays lost, however often its status is asked for.
    pub fn may_lose_a_job(self) -> bool {
        matches!(self, Self::Kill(Part::Supervisor) | Self::FillDisk(Disk::Host))
    }

    /// `None` if the run ended before there was anything to strike.
    pub fn strike(self, run: &mut Running, machine: &Sshd, random: &mut Rng) -> Option<()> {
        match self {
            Self::Kill(part) => part.find(run, machine, random)?.signal(Signal::KILL),
            Self::Interrupt => Part::Controller.find(run, machine, random)?.signal(Signal::INT),
            Self::Stop(part) => {
                let process = part.find(run, machine, random)?;
                process.signal(Signal::STOP)?;
                sleep(SILENCE_LIMIT.mul_f64(random.f64() * 2.0));
                process.signal(Signal::CONT).or(Some(()))
            }
            Self::FillDisk(disk) => {
                let folder = if disk == Disk::Host { "/home/a" } else { "/run/state" };
                let full = format!(
                    "mount -o remount,size=$(df --output=used {folder} | tail -1 | tr -d ' ')k {folder}"
                );
                // It fails if the disk has grown in between.
                machine.shell(&format!("until {full}; do :; done"));
                Some(())
            }
        }
    }

    pub fn mend(self, machine: &Sshd) {
        if let Self::FillDisk(_) = self {
            machine
                .shell("for disk in /home/a /run/state; do mount -o remount,size=1g $disk; done");
        }
    }
}

impl Part {
    fn find(self, run: &mut Running, machine: &Sshd, random: &mut Rng) -> Option<Process> {
        let controller = run.pid().as_raw_pid();
        let is_one = |it: &Process| match self {
            Self::Controller => it.pid == controller,
            Self::Ssh => it.parent == controller && it.name == "ssh",
            Self::Agent => it.name == "understudy-link" && machine.contains(it.pid),
            Self::Supervisor => it.name == "understudy-job" && machine.contains(it.pid),
        };
        while !run.has_ended() {
            if let Some(found) = random.choice(processes().filter(is_one).collect::<Vec<_>>()) {
                return Some(found);
            }
            sleep(Duration::from_millis(60));
        }
        None
    }
}
