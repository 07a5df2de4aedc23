//! The requests of earlier sittings, and what became of each.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use engine_core::trail::Mark;
use serde_bytes::ByteBuf;
use wire::invocation::Invocation;
use wire::jobs;
use wire::protocol::encoding::decode;
use wire::protocol::{Attempt, Token};

use super::format::{News, StepId};
use super::version1;

#[derive(Default)]
pub(super) struct Requests {
    all: BTreeMap<Mark, Request>,
    /// Those that have no answer, each with the host whose task sent it.
    open: HashMap<Mark, String>,
}

struct Request {
    proof: Proof,
    /// The last in which it was made or claimed.
    sitting: usize,
    attempt: Option<Attempt>,
    answer: Option<ByteBuf>,
    /// Whether a run stopped while it was under way.
    was_cut_off: bool,
}

/// What shows that a new request is the same one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Proof {
    Digest(u128),
    /// Format 1 kept no digest, but most answers repeat their arguments.
    Echo,
    None,
}

impl Requests {
    pub fn apply(&mut self, mark: Mark, news: News, host: &str, sitting: usize) {
        let new = |digest: Option<u128>, attempt, answer: Option<ByteBuf>| {
            let (proof, was_cut_off) =
                (digest.map_or(Proof::None, Proof::Digest), answer.is_none());
            Request { proof, sitting, attempt, answer, was_cut_off }
        };
        if !matches!(news, News::Claimed) {
            self.open.remove(&mark);
        }
        match (news, self.all.get_mut(&mark)) {
            (News::Sent(digest, attempt), _) => {
                let attempt =
                    attempt.map(|(high, low, id)| Attempt { agent: Token(high, low), id });
                self.all.insert(mark, new(digest, attempt, None));
                self.open.insert(mark, host.into());
            }
            (News::Answered(digest, answer), _) => {
                self.all.insert(mark, new(digest, None, Some(answer)));
            }
            (News::Collected(answer), Some(request)) => request.answer = Some(answer),
            (News::Claimed, Some(request)) => request.sitting = sitting,
            (News::Dropped, _) | (_, None) => drop(self.all.remove(&mark)),
        }
    }

    /// Nothing shows that a request of format 1 is not the one that the step now makes.
    pub fn mark_as_format_1(&mut self, mark: Mark) {
        self.all.entry(mark).and_modify(|it| (it.proof, it.was_cut_off) = (Proof::Echo, true));
    }

    /// The step's last request has launched a job, which ran on although the launch was answered.
    pub fn note_job_under_way(&mut self, step: StepId) {
        if let Some((_, launch)) = self.all.range_mut(marks(step)).next_back() {
            launch.was_cut_off = true;
        }
    }

    /// The step has ended well, so all but the answers that it used are of no more interest.
    pub fn conclude(&mut self, step: StepId, sitting: usize) {
        let is_spent = |_: &Mark, it: &mut Request| it.sitting < sitting || it.answer.is_none();
        for (mark, _) in self.all.extract_if(marks(step), is_spent) {
            self.open.remove(&mark);
        }
        self.all.range_mut(marks(step)).for_each(|(_, request)| request.was_cut_off = false);
    }

    /// None of the step's answers counts any more. What is still under way must yet be waited for.
    pub fn void(&mut self, step: StepId) {
        self.all.extract_if(marks(step), |_, request| request.answer.is_some()).for_each(drop);
        for (_, request) in self.all.range_mut(marks(step)) {
            (request.proof, request.was_cut_off) = (Proof::None, false);
        }
    }

    /// Gives the steps that had those answers. Their other requests keep theirs.
    pub fn forget_answers_about(&mut self, job: &str) -> Vec<StepId> {
        let is_about = |_: &Mark, request: &mut Request| {
            let answer = request.answer.as_ref().and_then(|answer| decode(answer).ok());
            matches!(answer, Some(jobs::Answer::Job(it)) if it.id.as_str() == job)
        };
        self.all.extract_if(.., is_about).map(|((step, _), _)| step).collect()
    }

    /// An answer that a later sitting's other request may have overridden is not given out.
    pub fn find(
        &self,
        step: StepId,
        sitting: usize,
        digest: u128,
        invocation: Option<&Invocation>,
    ) -> Option<Mark> {
        let latest = self.unclaimed(step, sitting).map(|(_, request)| request.sitting).max()?;
        let is_same = |request: &Request| match (request.proof, &request.answer, invocation) {
            (Proof::Echo, Some(answer), Some(invocation)) => version1::echoes(answer, invocation),
            (proof, ..) => proof == Proof::Digest(digest),
        };
        let mut unclaimed = self.unclaimed(step, sitting);
        unclaimed.find(|(_, it)| it.sitting == latest && is_same(it)).map(|(mark, _)| mark)
    }

    pub fn contains(&self, mark: Mark) -> bool {
        self.all.contains_key(&mark)
    }

    /// Whether its answer may be stored.
    pub fn can_be_claimed(&self, mark: Mark) -> bool {
        self.all.get(&mark).is_some_and(|request| request.proof != Proof::None)
    }

    pub fn answer(&self, mark: Mark) -> Option<&[u8]> {
        self.all.get(&mark)?.answer.as_deref().map(Vec::as_slice)
    }

    pub fn attempt(&self, mark: Mark) -> Option<Attempt> {
        self.all.get(&mark)?.attempt
    }

    pub fn next_number(&self, step: StepId) -> usize {
        self.all.range(marks(step)).next_back().map_or(0, |((_, last), _)| last + 1)
    }

    pub fn has_open(&self, step: StepId) -> bool {
        self.all.range(marks(step)).any(|(_, request)| request.answer.is_none())
    }

    /// Those with no answer that are this step's or this host's, in the order of their sending.
    pub fn open(&self, step: StepId, host: &str) -> Vec<Mark> {
        let open = self.open.iter().filter(|(mark, sender)| mark.0 == step || *sender == host);
        itertools::sorted(open.map(|(mark, _)| *mark)).collect()
    }

    /// Those of the step that were cut off, and that this sitting has not made again.
    pub fn begun_otherwise(&self, step: StepId, sitting: usize) -> Vec<Mark> {
        self.unclaimed(step, sitting)
            .filter(|(_, it)| it.was_cut_off)
            .map(|(mark, _)| mark)
            .collect()
    }

    pub fn has_unclaimed(&self, step: StepId, sitting: usize) -> bool {
        self.unclaimed(step, sitting).next().is_some()
    }

    fn unclaimed(&self, step: StepId, sitting: usize) -> impl Iterator<Item = (Mark, &Request)> {
        let all = self.all.range(marks(step)).map(|(mark, request)| (*mark, request));
        all.filter(move |(_, request)| request.sitting < sitting)
    }
}

fn marks(step: StepId) -> RangeInclusive<Mark> {
    (step, 0)..=(step, usize::MAX)
}
