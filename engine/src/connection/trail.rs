//! A task's requests, written down so that a later run can take them up where this one left off.
//!
//! An answer counts only for the very request that it answered, so a request is known by a digest
//! of all that decides what it does, and of who gets it.

use std::sync::Arc;

use modules::context::Invocation;
use modules::jobs::Operation;
use modules::protocol::{Attempt, Event, Outcome, Work};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{LinkError, Result, Session};

tokio::task_local! {
    /// That of the task which this worker runs, if the run keeps a journal.
    pub(crate) static TRAIL: Arc<dyn Trail>;
}

/// A request's place in the journal: its step, and its number there.
pub(crate) type Mark = (usize, usize);

pub(crate) trait Trail: Send + Sync {
    /// The place of the same request of an earlier run, which it gives only once, or a new place.
    fn claim(&self, digest: u128, invocation: Option<&Invocation>) -> Mark;
    /// Whether an earlier run has a bearing on this request.
    fn has_past(&self, mark: Mark) -> bool;
    fn old_answer(&self, mark: Mark) -> Option<Vec<u8>>;
    /// What was under way for this host when an earlier run stopped.
    fn under_way(&self) -> Vec<(Mark, Attempt)>;
    /// Lets the task change its host, and tells the user if it does so a second time.
    fn permit(&self) -> std::result::Result<(), String>;
    /// For a task that has ended well. It fails if the task had begun what it has not asked for now.
    fn account_for_past(&self) -> std::result::Result<(), String>;
    /// Returns once it is written, so call it before the request leaves.
    fn note(&self, mark: Mark, news: News);
    fn note_typed_password(&self);
    /// Keeps what the host is about to erase, for any task of a later sitting. Returns once synced.
    fn keep(&self, name: &str, bytes: Vec<u8>);
    /// What an earlier sitting has kept under that name.
    fn kept(&self, name: &str) -> Option<Vec<u8>>;
}

pub(crate) enum News<'a> {
    /// With no attempt, no agent keeps its outcome.
    Sent(u128, Option<Attempt>),
    Answered(u128, &'a [u8]),
    /// The answer to a request of an earlier run, which its agent had kept.
    Collected(&'a [u8]),
    NotBegun,
}

/// Keeps all that this task sends and gets out of the journal.
pub(crate) fn note_typed_password() {
    let _ = TRAIL.try_with(|trail| trail.note_typed_password());
}

/// What a second go at a request would do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Repeat {
    Harmless,
    MayChangeHost,
}

/// One request's place in a trail.
pub(super) struct Footprint {
    trail: Arc<dyn Trail>,
    mark: Mark,
    digest: u128,
    repeat: Repeat,
}

impl Footprint {
    /// `None` if a resumed run can simply ask again.
    pub fn of(addressee: &str, work: &Work) -> Option<Self> {
        let trail = TRAIL.try_with(Arc::clone).ok()?;
        let (digest, repeat, invocation) = match work {
            Work::Module(it) if super::session::only_reads(it) => return None,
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
    pub fn of_command(addressee: &str, command: &str, executable: Option<&str>) -> Option<Self> {
        let trail = TRAIL.try_with(Arc::clone).ok()?;
        let digest = digest(&(command, executable));
        Some(Self::new(trail, addressee, digest, Repeat::MayChangeHost, None))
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
    pub async fn recall(&self, session: &Session) -> Result<Option<Vec<u8>>> {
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
        match self.trail.old_answer(self.mark) {
            // As unreachable, so that no `rescue` or `ignore_errors` goes on as if it had failed.
            None => self.trail.permit().map(|()| None).map_err(LinkError::Unreachable),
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

pub(crate) fn digest(value: &impl Serialize) -> u128 {
    // A value that cannot be encoded is not sent either.
    let sum = Sha256::digest(rmp_serde::to_vec(value).unwrap_or_default());
    sum.iter().fold(0, |digest, byte| digest << 8 | u128::from(*byte))
}
