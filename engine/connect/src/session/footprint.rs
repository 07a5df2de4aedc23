//! Each request's place in the [`Trail`] of its task.
//!
//! An answer counts only for the very request that it answered, so a request is known by a digest
//! of all that decides what it does, and of who gets it.

use std::sync::Arc;

use engine_core::trail::{Mark, News, Trail, digest};
use serde::Serialize;
use wire::invocation::Invocation;
use wire::jobs::Operation;
use wire::protocol::{Attempt, Event, Outcome, Work};

use super::Session;
use crate::call::Streams;
use crate::{LinkError, Prospect, Result, Target};

tokio::task_local! {
    /// That of the task which this worker runs, if the run keeps a journal.
    pub static TRAIL: Arc<dyn Trail>;
}

/// Keeps all that this task sends and gets out of the journal.
pub fn note_typed_password() {
    let _ = TRAIL.try_with(|trail| trail.note_typed_password());
}

/// What a second go at a request would do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Repeat {
    Harmless,
    MayChangeHost,
}

/// One request's place in a trail.
pub struct Footprint {
    trail: Arc<dyn Trail>,
    mark: Mark,
    digest: u128,
    repeat: Repeat,
}

impl Footprint {
    /// `None` if a resumed run can simply ask again.
    pub(crate) fn of(addressee: &str, work: &Work, streams: &Streams) -> Option<Self> {
        let trail = TRAIL.try_with(Arc::clone).ok()?;
        let (digest, repeat, invocation) = match work {
            // A fetch's answer would be of no use without the file that came with it.
            Work::Module(it) if super::only_reads(it) || streams.is_fetching() => {
                trail.note_look(it);
                return None;
            }
            Work::Module(it) => (digest(&essence(it)), Repeat::MayChangeHost, Some(&**it)),
            Work::Job(request) => {
                let operation = match &request.operation {
                    Operation::Launch(it) => digest(&(&it.name, it.limit, essence(&it.invocation))),
                    Operation::Status { id, .. } => digest(id),
                    Operation::Output { .. } => return None,
                    other => digest(other),
                };
                let repeat =
                    if request.is_repeatable() { Repeat::Harmless } else { Repeat::MayChangeHost };
                (digest(&(&request.folder, operation)), repeat, None)
            }
            _ => return None,
        };
        Some(Self::new(trail, addressee, digest, repeat, invocation))
    }

    /// That of a command which runs with no agent.
    pub(crate) fn of_command(
        addressee: &str,
        command: &str,
        executable: Option<&str>,
    ) -> Option<Self> {
        let trail = TRAIL.try_with(Arc::clone).ok()?;
        let digest = digest(&(command, executable));
        Some(Self::new(trail, addressee, digest, Repeat::MayChangeHost, None))
    }

    /// That of a whole task on a hosted host, which is a job if it has a `limit`.
    pub fn of_hosted(target: &Target, task: &Invocation, limit: Option<u64>) -> Option<Self> {
        let trail = TRAIL.try_with(Arc::clone).ok()?;
        let digest = digest(&(target.connection(), essence(task), limit));
        Some(Self::new(trail, &target.addressee(), digest, Repeat::MayChangeHost, Some(task)))
    }

    /// That of the wait for a job on a hosted host.
    pub fn of_hosted_wait(target: &Target, job: &str) -> Option<Self> {
        let trail = TRAIL.try_with(Arc::clone).ok()?;
        Some(Self::new(trail, &target.addressee(), digest(&job), Repeat::Harmless, None))
    }

    fn new(
        trail: Arc<dyn Trail>,
        addressee: &str,
        request: u128,
        repeat: Repeat,
        invocation: Option<&Invocation>,
    ) -> Self {
        let digest = digest(&(addressee, request));
        Self { mark: trail.claim(digest, invocation), trail, digest, repeat }
    }

    pub fn has_past(&self) -> bool {
        self.trail.has_past(self.mark)
    }

    /// The answer that an earlier run had, or was waiting for. With none, the request may be sent.
    pub(crate) async fn recall(&self, session: &Session) -> Result<Option<Vec<u8>>> {
        let known = self.trail.old_answer(self.mark);
        if known.is_some() || self.repeat == Repeat::Harmless {
            return Ok(known);
        }
        for (mark, attempt) in self.trail.under_way() {
            // The ticket lives until the note is written: dropping it lets the agent forget.
            let mut ticket = session.link().await?.collect(attempt);
            match ticket.next().await {
                Some(Event::Done(Outcome::Answered { answer, .. })) => {
                    self.trail.note(mark, News::Collected(&answer))
                }
                Some(Event::Done(Outcome::NotBegun | Outcome::Interrupted)) => {
                    self.trail.note(mark, News::NotBegun)
                }
                _ => {}
            }
        }
        self.recall_from_journal()
    }

    /// The same, where no agent has kept anything.
    pub fn recall_from_journal(&self) -> Result<Option<Vec<u8>>> {
        match self.trail.old_answer(self.mark) {
            None if self.repeat == Repeat::Harmless => Ok(None),
            // As unreachable, so that no `rescue` or `ignore_errors` goes on as if it had failed.
            None => self
                .trail
                .permit()
                .map(|()| None)
                .map_err(|why| LinkError::Unreachable(why, Prospect::Lasting)),
            collected => Ok(collected),
        }
    }

    pub fn note_sent(&self, attempt: Option<Attempt>) {
        if self.repeat == Repeat::MayChangeHost {
            self.trail.note(self.mark, News::Sent(self.digest, attempt));
        }
    }

    pub fn note_answer(&self, answer: &[u8]) {
        self.trail.note(self.mark, News::Answered(self.digest, answer));
    }

    /// For a request that more went into than its digest covers. No later one counts as the same.
    pub fn note_unrepeatable_answer(&self) {
        self.trail.note(self.mark, News::Answered(digest(&self.digest), &[]));
    }

    pub fn note_not_begun(&self) {
        self.trail.note(self.mark, News::NotBegun);
    }
}

/// Leaves out what only changes how a result is shown, such as `-v` and `--diff`.
fn essence(it: &Invocation) -> impl Serialize {
    let arguments = it.arguments.iter().filter(|(name, _)| !name.starts_with("_ansible_"));
    let files = it.attachments.iter().map(|attachment| &attachment.sha1);
    (
        (&it.module, &it.python, arguments.collect::<Vec<_>>(), files.collect::<Vec<_>>()),
        (&it.environment, &it.shell, &it.interpreter, it.check_mode),
    )
}
