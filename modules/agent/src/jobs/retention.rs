//! For how long records stay, and how much of them.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use wire::jobs::{Job, KEPT_FOR};

use super::observe::{look, own_job, summary};
use super::record::{Record, time_since_end};
use super::store::{Files, Folder};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Only the wall clock dates a record of an earlier boot, and it may have jumped.
#[derive(Clone, Copy)]
pub(super) enum EarlierBoots {
    Prune,
    Spare,
}

pub(super) fn prune(folder: &Folder, age: Duration, earlier: EarlierBoots) -> io::Result<Vec<Job>> {
    let is_due = |job: &Job| match time_since_end(&job.status) {
        _ if job.status.is_running() => false,
        Some(passed) => passed >= age,
        None => matches!(earlier, EarlierBoots::Prune),
    };
    let old = folder.ids("")?.into_iter().map(|id| folder.files(id)).filter(|it| it.is_older(age));
    let removed = old.filter_map(|files| {
        let job = own_job(&files).filter(is_due)?;
        files.remove().ok().map(|()| job)
    });
    let removed = removed.collect();
    // A younger file may belong to a launch that is under way.
    folder.sweep(age.max(Duration::from_secs(600)))?;
    Ok(removed)
}

/// Once for each agent and folder, so that a thousand launches do not each read the folder.
pub(super) fn prune_once(folder: &Folder) {
    static PRUNED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    // A run that has restarted the host may still ask for a job from before that.
    let earlier = if machine::uptime() < DAY { EarlierBoots::Spare } else { EarlierBoots::Prune };
    if PRUNED.lock().is_ok_and(|mut pruned| pruned.insert(folder.0.clone())) {
        let _ = prune(folder, KEPT_FOR, earlier);
    }
}

/// Gives the job as it then stands.
pub(super) fn erase(files: &Files, launches: u32) -> io::Result<Job> {
    let status = look(files)?.status;
    if status.is_running() || status.erased {
        return Ok(summary(files, status));
    }
    let turn = status.name.as_ref().map(|_| files.folder.take_turn()).transpose()?;
    // The launch that started the job is not among the waiters.
    if turn.is_some() && matches!(files.count_waiters(-i64::from(launches)), Ok(Some(_))) {
        return Ok(summary(files, status));
    }
    files.release_holder()?;
    files.remove_logs();
    files.remove_waiters();
    let record = Record::erased(status);
    files.write(&record).or_else(|_| files.overwrite(&record))?;
    Ok(summary(files, record.status))
}
