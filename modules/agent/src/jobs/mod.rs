//! Background jobs: their supervisors, their records, and the requests that reach them.

mod ansible;
mod launch;
mod observe;
mod record;
mod retention;
mod roster;
mod signals;
mod store;
mod supervisor;
#[cfg(test)]
mod tests;
mod worker;

use std::io;
use std::sync::atomic::AtomicBool;

use pycompat::codec::to_path;

use machine::paths;
use record::local_supervisor;
use retention::{EarlierBoots, erase, prune, prune_once};
use store::{Files, Folder};
pub(crate) use supervisor::supervise;
use wire::jobs::{Answer, Job, JobId, Operation, Request};

/// Serves one request. A wait ends once `cancelled` is set.
pub(crate) fn handle(request: Request, cancelled: &AtomicBool) -> Answer {
    // The task's environment has no say, so that a launch and its check mean the same folder.
    let given = to_path(&paths::expand(&request.folder));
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
        Operation::Remove { id } => with_job(&folder, &id, remove),
        Operation::Watch { id } => with_job(&folder, &id, |files| {
            // On a full disk, the watcher takes its chance.
            let _ = files.note_watcher();
            Ok(report(files, observe::look(files)?))
        }),
        Operation::Dismiss { id } => with_job(&folder, &id, |files| match files.is_watched() {
            true => Ok(Answer::Job(observe::summary(files, observe::look(files)?.status).into())),
            false => remove(files),
        }),
        Operation::Erase { id, launches } => {
            with_job(&folder, &id, |files| Ok(Answer::Job(erase(files, launches)?.into())))
        }
        Operation::Output { id, offsets, patience } => {
            with_job(&folder, &id, |files| observe::output(files, offsets, patience, cancelled))
        }
        Operation::List => list(&folder).map_or_else(|it| failed("list jobs", it), Answer::Jobs),
        Operation::Prune { age } => prune(&folder, age, EarlierBoots::Prune)
            .map_or_else(|error| failed("prune jobs", error), Answer::Jobs),
    }
}

fn remove(files: &Files) -> io::Result<Answer> {
    // This stops what a lost job has left, while the record still points to it.
    observe::look(files)?;
    files.remove().map(|()| Answer::Removed { path: paths::text(&files.record()) })
}

fn with_job(folder: &Folder, id: &str, act: impl FnOnce(&Files) -> io::Result<Answer>) -> Answer {
    let path = paths::text(&folder.0.join(id));
    match JobId::parse_any(id).map(|id| act(&folder.files(id))) {
        Some(Ok(answer)) => answer,
        Some(Err(error)) if !paths::is_missing(&error) => {
            Answer::Failed(format!("cannot use the job {path}: {error}"))
        }
        _ => Answer::NotFound { path },
    }
}

/// Oldest first. Within this boot, that goes by a clock that does not jump.
fn list(folder: &Folder) -> io::Result<Vec<Job>> {
    let ids = folder.ids("")?.into_iter();
    let mut jobs: Vec<_> = ids.filter_map(|id| observe::own_job(&folder.files(id))).collect();
    jobs.sort_by_key(|Job { status, .. }| {
        (local_supervisor(status).map(|it| it.start_tick), status.started)
    });
    Ok(jobs)
}
