//! Background jobs: their supervisors, their records, and the requests that reach them.

mod id;
mod launch;
mod observe;
mod record;
mod request;
mod roster;
mod signals;
mod store;
mod supervisor;
#[cfg(test)]
mod tests;
mod worker;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use id::JobId;
use record::{Flaw, Record};
pub use record::{State, Status};
pub use request::{Answer, Job, Launch, Operation, Printed, Request};
use store::{Files, Folder};
pub(crate) use supervisor::supervise;

use crate::arguments::{Environment, expand_path};
use crate::support::paths;

/// For how long the record of a job that has ended is kept.
pub const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Serves one request. A wait ends once `cancelled` is set.
pub(crate) fn handle(request: Request, cancelled: &AtomicBool) -> Answer {
    // The task's environment has no say, so that a launch and its check mean the same folder.
    let given = PathBuf::from(expand_path(&request.folder, &Environment::new()));
    let folder = Folder(std::path::absolute(&given).unwrap_or(given));
    let failed = |doing: &str, error: io::Error| {
        Answer::Failed(format!("cannot {doing} in {}: {error}", folder.0.display()))
    };
    let report = |files: &Files, record| Answer::Job(observe::report(files, record).into());
    match request.operation {
        Operation::Launch(launch) => {
            prune_once(&folder);
            launch::launch(&folder, *launch).unwrap_or_else(|error| failed("start a job", error))
        }
        Operation::Status { id, patience } => with_job(&folder, &id, |files| {
            Ok(report(files, observe::wait(files, patience, cancelled)?))
        }),
        Operation::Kill { id } => {
            with_job(&folder, &id, |files| Ok(report(files, observe::kill(files)?)))
        }
        Operation::Remove { id } => with_job(&folder, &id, |files| {
            // This stops what a lost job has left, while the record still points to it.
            observe::look(files)?;
            files.remove().map(|()| Answer::Removed { path: paths::text(&files.record()) })
        }),
        Operation::Output { id, offsets, patience } => {
            with_job(&folder, &id, |files| observe::output(files, offsets, patience, cancelled))
        }
        Operation::List => list(&folder).map_or_else(|it| failed("list jobs", it), Answer::Jobs),
        Operation::Prune { age } => {
            prune(&folder, age).map_or_else(|error| failed("prune jobs", error), Answer::Jobs)
        }
    }
}

fn with_job(folder: &Folder, id: &str, act: impl FnOnce(&Files) -> io::Result<Answer>) -> Answer {
    let path = paths::text(&folder.0.join(id));
    match JobId::parse(id).map(|id| act(&folder.files(id))) {
        Some(Ok(answer)) => answer,
        Some(Err(error)) if !paths::is_missing(&error) => {
            Answer::Failed(format!("cannot use the job {path}: {error}"))
        }
        _ => Answer::NotFound { path },
    }
}

/// Leaves out the files of Ansible, of other users and of other versions.
fn own_job(files: &Files) -> Option<Job> {
    let status = match files.read().ok()? {
        Ok(Record { status, .. }) if !status.is_running() => status,
        Ok(_) | Err(Flaw::Damaged(_)) => observe::look(files).ok()?.status,
        Err(Flaw::Foreign | Flaw::OtherFormat(_)) => return None,
    };
    Some(observe::summary(files, status))
}

fn list(folder: &Folder) -> io::Result<Vec<Job>> {
    let ids = folder.ids("")?.into_iter();
    let mut jobs: Vec<_> = ids.filter_map(|id| own_job(&folder.files(id))).collect();
    jobs.sort_by_key(|job| {
        (job.status.started, job.status.supervisor.as_ref().map(|it| it.process.start_tick))
    });
    Ok(jobs)
}

fn prune(folder: &Folder, age: Duration) -> io::Result<Vec<Job>> {
    let old = folder.ids("")?.into_iter().map(|id| folder.files(id)).filter(|it| it.is_older(age));
    let removed = old.filter_map(|files| {
        // A job that is found lost here has only just ended.
        let job = own_job(&files).filter(|job| !job.status.is_running() && files.is_older(age))?;
        files.remove().ok().map(|()| job)
    });
    let removed = removed.collect();
    // A younger file may belong to a launch that is under way.
    folder.sweep(age.max(Duration::from_secs(600)))?;
    Ok(removed)
}

/// Once for each agent and folder, so that a thousand launches do not each read the folder.
fn prune_once(folder: &Folder) {
    static PRUNED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if PRUNED.lock().is_ok_and(|mut pruned| pruned.insert(folder.0.clone())) {
        let _ = prune(folder, KEPT_FOR);
    }
}
