//! A job's processes, for whoever must stop them when its supervisor cannot.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;

use machine::processes::{self, ProcessId};
use rustix::process::Signal;
use serde::{Deserialize, Serialize};

use super::store::Files;

/// Holds the job's id in the environment of all its processes. That finds those that began after
/// the roster was written, and the roster finds those that cleared their environment.
pub(super) const MARK: &str = "UNDERSTUDY_JOB_ID";

/// The content of the lock file, in the format that the record names.
#[derive(Serialize, Deserialize)]
pub(super) struct Roster {
    boot_id: String,
    supervisor: ProcessId,
    others: Vec<ProcessId>,
}

impl Roster {
    /// Notes all that now lives below this process. Without room for that, the mark remains.
    pub fn write(lock: &File, supervisor: ProcessId) {
        let (boot_id, others) = (machine::boot_id().into(), processes::own_descendants());
        let bytes = serde_json::to_vec(&Self { boot_id, supervisor, others }).unwrap_or_default();
        let _ = lock.write_all_at(&bytes, 0).and_then(|()| lock.set_len(bytes.len() as u64));
    }

    fn read(files: &Files) -> Option<Self> {
        let mut bytes = Vec::new();
        files.open_lock().ok()?.take(16 << 20).read_to_end(&mut bytes).ok()?;
        serde_json::from_slice(&bytes).ok().filter(|it: &Self| it.boot_id == machine::boot_id())
    }
}

/// The processes of the job that this one supervises.
pub(super) fn members(files: &Files) -> Vec<ProcessId> {
    if matches!(rustix::process::child_subreaper(), Ok(Some(_))) {
        return processes::own_descendants();
    }
    let (own, mark) = (processes::own_pid(), mark(files));
    let found = processes::with_descendants(|it| it.parent == own || it.inherited(&mark));
    found.into_iter().filter(|it| it.pid != own).collect()
}

fn mark(files: &Files) -> String {
    format!("{MARK}={}", files.id)
}

/// Ends the supervisor before it can record anything, and then stops all the rest.
pub(super) fn stop_job(files: &Files) {
    let listed = Roster::read(files).map_or_else(Vec::new, |roster| {
        roster.supervisor.signal(Signal::KILL);
        roster.others
    });
    let mark = mark(files);
    processes::stop(|| {
        processes::with_descendants(|it| listed.contains(&it.id) || it.inherited(&mark))
    });
}
