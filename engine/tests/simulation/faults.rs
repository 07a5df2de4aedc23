//! What goes wrong under a simulated run.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// While it waits. What it has sent still arrives.
    KillController,
    /// Straight after one of its next writes to the journal. What is on its way is lost.
    KillWriter,
    Interrupt,
    DropLink,
    /// For up to twice the silence limit.
    StallLink,
    /// For up to twice the time in which the controller tries to come back.
    CutHostOff,
    KillAgent,
    KillSupervisor,
    /// The controller's, for the rest of the sitting.
    FillDisk,
    /// The same, for up to half a second.
    FillDiskBriefly,
}

impl Fault {
    pub fn random(random: &mut Rng) -> Self {
        use Fault::*;
        let of_controller = [KillController, KillWriter, Interrupt];
        let others =
            [DropLink, StallLink, CutHostOff, KillAgent, KillSupervisor, FillDisk, FillDiskBriefly];
        random.choice([&of_controller[..], &of_controller, &others].concat()).unwrap()
    }
}

/// The file of a run's journal.
pub struct Journal(PathBuf);

impl Journal {
    pub fn of(folder: &Path, id: &str) -> Self {
        Self(folder.join(format!("home/.local/state/understudy/runs/{id}.journal")))
    }

    pub fn length(&self) -> u64 {
        fs::metadata(&self.0).unwrap().len()
    }
}

/// While it lives, the kernel lets no file of this process grow past a length. So the simulation
/// is a program of its own, with one test.
pub struct FullDisk(Rlimit);

impl FullDisk {
    pub fn at(length: u64) -> Self {
        // SAFETY: no handler is installed. The write then fails, and the process lives.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
        let usual = getrlimit(Resource::Fsize);
        setrlimit(Resource::Fsize, Rlimit { current: Some(length), ..usual }).unwrap();
        Self(usual)
    }
}

impl Drop for FullDisk {
    fn drop(&mut self) {
        setrlimit(Resource::Fsize, self.0).unwrap();
    }
}
