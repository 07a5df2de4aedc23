//! The host queue: one run at a time, in order of arrival.
//!
//! A queue is a folder of [entries](entry), named by their tickets. It is a run's turn when no
//! earlier entry counts, and an entry counts for as long as one of these is true:
//!
//! - The agent that took the place, or a task's [`Hold`], has a kernel lock on it.
//! - One of the run's commands lives. That covers a command whose agent or supervisor has died.
//! - It is [reserved](reserve) for a holder that may come back.
//!
//! Tickets are drawn, and turns taken, only under a lock on the folder itself.

mod entry;
mod folder;
mod hold;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use entry::Entry;
use folder::{Folder, Section};
pub(crate) use hold::{Hold, TURN, hold_for_parent};
use machine::paths;
use wire::queue::{Answer, Claim, Operation, Request, Turn};

/// How often a waiting run looks at the one before it.
const GLANCE: Duration = Duration::from_millis(20);

/// The locks that this agent has on entries.
static PLACES: Mutex<Vec<Place>> = Mutex::new(Vec::new());

struct Place {
    folder: PathBuf,
    token: String,
    lock: File,
    has_turn: bool,
}

/// Serves one request. A wait ends once `cancelled` is set.
pub(crate) fn handle(request: Request, cancelled: &AtomicBool) -> Answer {
    let path = folder::locate(request.folder.as_deref());
    let answer = match request.operation {
        Operation::Identify => Folder::open(&path).and_then(|it| it.rank()).map(Answer::Rank),
        Operation::Take(claim) => Folder::open(&path).and_then(|it| take(&it, &claim, cancelled)),
        Operation::Leave { token } => {
            crate::lock(&PLACES).retain(|place| place.folder != path || place.token != token);
            Ok(Answer::Left)
        }
    };
    answer.unwrap_or_else(|error| Answer::Failed(unusable(&path, &error)))
}

/// Keeps this agent's turns for so long from now, even if it ends or the host reboots meanwhile.
pub(crate) fn reserve(time: Duration) {
    let Some(until) = SystemTime::now().checked_add(time) else { return };
    for place in crate::lock(&PLACES).iter().filter(|place| place.has_turn) {
        // Where a run enters under two logins, the one that owns the entry does this.
        let _ = place.lock.set_modified(until);
    }
}

pub(crate) fn has_turn() -> bool {
    crate::lock(&PLACES).iter().any(|place| place.has_turn)
}

/// Gives up this agent's locks, and leaves its reservations as they are.
pub(crate) fn release_all() {
    crate::lock(&PLACES).clear();
}

fn unusable(folder: &Path, error: &io::Error) -> String {
    format!("cannot use the host queue in {}: {error}", folder.display())
}

fn take(folder: &Folder, claim: &Claim, cancelled: &AtomicBool) -> io::Result<Answer> {
    let started = Instant::now();
    let is_cancelled = || cancelled.load(Ordering::Relaxed);
    let may_wait = || started.elapsed() < claim.patience && !is_cancelled();
    let keep = |lock, has_turn| {
        let (folder, token) = (folder.path().to_owned(), claim.run.token.clone());
        let mut places = crate::lock(&PLACES);
        places.retain(|old| old.folder != folder || old.token != token);
        places.push(Place { folder, token, lock, has_turn });
    };
    while !is_cancelled() {
        match look(folder, claim)? {
            Standing::Refused(answer) => return Ok(answer),
            Standing::Held { own, lock } => {
                keep(lock, true);
                let roll = paths::text(&folder.path().join(own.roll().prefix()));
                let (folder, run) = (paths::text(folder.path()), claim.run.clone());
                return Ok(Answer::Held(Turn { folder, run, agent: own_program(), roll }));
            }
            Standing::Behind { next_ahead, lock, answer } => {
                keep(lock, false);
                if !may_wait() {
                    return Ok(answer);
                }
                while next_ahead.is_in_use() && may_wait() {
                    std::thread::sleep(GLANCE);
                }
            }
        }
    }
    Err(io::Error::other("the request was cancelled"))
}

/// Where a run stands after one look at the queue. `lock` is on its own entry.
enum Standing {
    Held { own: Entry, lock: File },
    Behind { next_ahead: Entry, lock: File, answer: Answer },
    Refused(Answer),
}

fn look(folder: &Folder, claim: &Claim) -> io::Result<Standing> {
    let section = folder.enter()?;
    let mut entries = section.entries()?;
    let own = match find_place(&section, &mut entries, claim)? {
        Ok(position) => entries.drain(position..).next(),
        Err(refusal) => return Ok(Standing::Refused(refusal)),
    };
    let own = own.ok_or_else(|| io::Error::other("the run's entry is missing"))?;
    let lock = own.lock()?;
    // Once a turn has begun, an earlier entry can only seem to count, while somebody looks at it.
    let mut ahead: Vec<_> = entries.extract_if(.., |it| it.counts && !own.has_held()).collect();
    let answer = ahead.first().map(|it| Answer::Waiting { holder: it.rival(), ahead: ahead.len() });
    if let Some((answer, next_ahead)) = answer.zip(ahead.pop()) {
        return Ok(Standing::Behind { next_ahead, lock, answer });
    }
    own.mark_held()?;
    // Our entry now shows any run that comes back that it was overtaken.
    entries.iter().for_each(Entry::remove_if_allowed);
    Ok(Standing::Held { own, lock })
}

/// The local agent has no file, and can be run only through this process.
fn own_program() -> String {
    let file = std::env::current_exe().ok().filter(|file| file.is_file());
    file.map_or_else(|| format!("/proc/{}/exe", std::process::id()), |file| paths::text(&file))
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
