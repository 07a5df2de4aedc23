//! One task's hold on its run's place, which outlasts the link and the agent that took the place.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use native::roll::Roll;
use wire::queue::{Claim, Run, Turn};

use super::entry::Entry;
use super::folder::Folder;
use super::{Standing, look, unusable};

/// The turn in which this process's tasks run, if the run queues.
pub(crate) static TURN: OnceLock<Turn> = OnceLock::new();

/// A lock for as long as this process works on the task, and a list for the task's commands.
pub(crate) struct Hold {
    own: Entry,
    /// The entry is reached through this.
    _folder: Folder,
    _lock: File,
}

impl Hold {
    /// It fails if another run has had a turn since, so a task that comes late cannot overlap it.
    pub fn take() -> Result<Option<Self>, String> {
        TURN.get().map(|turn| Self::of(Path::new(&turn.folder), turn.run.clone())).transpose()
    }

    fn of(path: &Path, run: Run) -> Result<Self, String> {
        let claim = Claim { run, most_waiting: None, patience: Duration::ZERO, has_held: true };
        let look = Folder::open(path).and_then(|folder| {
            folder.check_writable()?;
            Ok((look(&folder, &claim)?, folder))
        });
        match look.map_err(|error| unusable(path, &error))? {
            (Standing::Held { own, lock }, folder) => {
                Ok(Self { own, _folder: folder, _lock: lock })
            }
            (Standing::Behind { answer, .. } | Standing::Refused(answer), _) => {
                Err(answer.why_lost())
            }
        }
    }

    pub fn roll(&self) -> Roll {
        self.own.roll()
    }
}

/// Makes the shell that started this process hold the place. That is how `raw` does it.
pub(crate) fn hold_for_parent(folder: &Path, token: String) -> io::Result<()> {
    let run = Run { token, description: "a raw command".into() };
    let hold = Hold::of(folder, run).map_err(io::Error::other)?;
    hold.roll().add(std::os::unix::process::parent_id().cast_signed())
}
