//! A task's requests, written down so that a later run can take them up where this one left off.
//! The journal keeps a trail for each task, and the connections write on it.

use dsl::value::Text;
use serde::Serialize;
use sha2::{Digest, Sha256};
use wire::invocation::Invocation;
use wire::protocol::Attempt;

/// A request's place in the journal: its step, and its number there.
pub type Mark = (usize, usize);

pub trait Trail: Send + Sync {
    /// The place of the same request of an earlier run, which it gives only once, or a new place.
    fn claim(&self, digest: u128, invocation: Option<&Invocation>) -> Mark;
    /// For a request that gets no place, since a resumed run can simply ask again.
    fn note_look(&self, invocation: &Invocation);
    /// Whether an earlier run has a bearing on this request.
    fn has_past(&self, mark: Mark) -> bool;
    fn old_answer(&self, mark: Mark) -> Option<Vec<u8>>;
    /// What was under way for this host when an earlier run stopped.
    fn under_way(&self) -> Vec<(Mark, Attempt)>;
    /// Lets the task change its host, and tells the user if it does so a second time.
    fn permit(&self) -> std::result::Result<(), String>;
    /// For a task that has ended well. It fails if the task had begun what it has not asked for now.
    fn account_for_past(&self) -> Result<(), String>;
    /// For a task that has found nothing to do. If an earlier run of it has changed the host, it
    /// takes that change for its own, and gets the names that were notified then.
    fn inherit_change(&self) -> Option<Vec<Text>>;
    /// Returns once it is written, so call it before the request leaves.
    fn note(&self, mark: Mark, news: News);
    fn note_typed_password(&self);
    /// Keeps what the host is about to erase, for any task of a later sitting. Returns once synced.
    fn keep(&self, name: &str, bytes: Vec<u8>);
    /// What an earlier sitting has kept under that name.
    fn kept(&self, name: &str) -> Option<Vec<u8>>;
}

pub enum News<'a> {
    /// With no attempt, no agent keeps its outcome.
    Sent(u128, Option<Attempt>),
    Answered(u128, &'a [u8]),
    /// The answer to a request of an earlier run, which its agent had kept.
    Collected(&'a [u8]),
    NotBegun,
}

pub fn digest(value: &impl Serialize) -> u128 {
    // A value that cannot be encoded is not sent either.
    let sum = Sha256::digest(rmp_serde::to_vec(value).unwrap_or_default());
    sum.iter().fold(0, |digest, byte| digest << 8 | u128::from(*byte))
}
