//! The host queue: one run at a time, in order of arrival.
//!
//! A queue is a folder of [entries](entry), named by their tickets. An entry counts for as long as
//! an agent has a kernel lock on it, and it is a run's turn when no earlier entry counts. Tickets
//! are drawn, and turns taken, only under a lock on the folder itself.

mod entry;
mod folder;
mod request;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use entry::Entry;
use folder::{Folder, Section};
pub use request::{Answer, Claim, Operation, Request, Rival, Run};

use crate::machine;

/// How often a waiting run looks at the one before it.
const GLANCE: Duration = Duration::from_millis(20);

/// The locks that this agent has on entries.
static PLACES: Mutex<Vec<Place>> = Mutex::new(Vec::new());

struct Place {
    folder: PathBuf,
    token: String,
    _lock: File,
}

/// Serves one request. A wait ends once `cancelled` is set.
pub(crate) fn handle(request: Request, cancelled: &AtomicBool) -> Answer {
    let path = folder::locate(request.folder.as_deref());
    let answer = match request.operation {
        Operation::Identify => Folder::open(&path).and_then(|it| it.rank()).map(Answer::Rank),
        Operation::Take(claim) => Folder::open(&path).and_then(|it| take(&it, &claim, cancelled)),
        Operation::Leave { token } => {
            places().retain(|place| place.folder != path || place.token != token);
            Ok(Answer::Left)
        }
    };
    answer.unwrap_or_else(|error| {
        Answer::Failed(format!("cannot use the host queue in {}: {error}", path.display()))
    })
}

/// Gives up every place that this process holds. The agent calls it when its link drops.
pub(crate) fn release_all() {
    places().clear();
}

fn places() -> MutexGuard<'static, Vec<Place>> {
    PLACES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take(folder: &Folder, claim: &Claim, cancelled: &AtomicBool) -> io::Result<Answer> {
    let started = Instant::now();
    let is_cancelled = || cancelled.load(Ordering::Relaxed);
    let may_wait = || started.elapsed() < claim.patience && !is_cancelled();
    loop {
        let section = folder.enter()?;
        let mut entries = section.entries()?;
        let position = match find_place(&section, &mut entries, claim)? {
            Ok(position) => position,
            Err(refusal) => return Ok(refusal),
        };
        if is_cancelled() {
            return Err(io::Error::other("the request was cancelled"));
        }
        let (earlier, own) = (&entries[..position], &entries[position]);
        keep(folder, own, &claim.run.token)?;
        let ahead: Vec<_> = earlier.iter().filter(|entry| entry.counts).collect();
        let (Some(holder), Some(next_ahead)) = (ahead.first(), ahead.last()) else {
            own.mark_held()?;
            // Our entry now shows any run that comes back that it was overtaken.
            earlier.iter().for_each(Entry::remove_if_allowed);
            return Ok(Answer::Held);
        };
        drop(section);
        if !may_wait() {
            return Ok(Answer::Waiting { holder: holder.rival(), ahead: ahead.len() });
        }
        while next_ahead.is_locked() && may_wait() {
            std::thread::sleep(GLANCE);
        }
    }
}

/// The position of the run's entry: the one it had, if no later run has had a turn, or a new one.
fn find_place(
    section: &Section,
    entries: &mut Vec<Entry>,
    claim: &Claim,
) -> io::Result<Result<usize, Answer>> {
    let own = entries.iter().rposition(|entry| entry.is_of(&claim.run));
    let later = &entries[own.map_or(0, |own| own + 1)..];
    match (own, later.iter().rfind(|entry| entry.has_held())) {
        (Some(own), None) => return Ok(Ok(own)),
        (_, Some(other)) if claim.has_held => return Ok(Err(Answer::Overtaken(other.rival()))),
        _ => {}
    }
    let ahead: Vec<_> = entries.iter().filter(|entry| entry.counts).collect();
    if let Some(holder) = ahead.first()
        && claim.most_waiting.is_some_and(|most| ahead.len() > most)
    {
        return Ok(Err(Answer::Full { holder: holder.rival(), waiting: ahead.len() - 1 }));
    }
    entries.push(section.draw(&claim.run, machine::now())?);
    Ok(Ok(entries.len() - 1))
}

fn keep(folder: &Folder, entry: &Entry, token: &str) -> io::Result<()> {
    let place = Place { folder: folder.path().into(), token: token.into(), _lock: entry.lock()? };
    let mut places = places();
    places.retain(|old| old.folder != place.folder || old.token != place.token);
    places.push(place);
    Ok(())
}
