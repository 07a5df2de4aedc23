//! Writes down a task's requests, and gives them what earlier sittings knew of the same ones.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use dsl::template::Recorder;
use dsl::value::Text;
use engine_core::events::{Events, Site, Status};
use engine_core::trail::{Mark, News, Trail};
use engine_core::{Outcome, lock};
use serde_bytes::ByteBuf;
use tokio::runtime::{Handle, RuntimeFlavor};
use wire::invocation::Invocation;
use wire::protocol::Attempt;

use super::format::{self, Entry, Reason, StepId};
use super::history::HostChange;
use super::passwords::Passwords;
use super::places::{Named, Places};
use super::requests::Requests;
use super::scribe::Scribe;

const UNKNOWN: &str = "had begun when the run stopped, and its outcome cannot be known. \
                       Look at the host; to run it again, resume with --rerun-unknown.";

/// What the trails of one sitting share.
pub(super) struct Desk {
    pub scribe: Mutex<Scribe>,
    pub requests: Arc<Mutex<Requests>>,
    pub keepsakes: HashMap<String, Vec<u8>>,
    pub passwords: Passwords,
    pub sitting: usize,
    pub rerun_unknown: bool,
    pub events: Events,
}

pub(super) struct TaskTrail {
    desk: Arc<Desk>,
    pub step: StepId,
    pub recorder: Recorder,
    site: Site,
    terms: Terms,
    next_number: AtomicUsize,
    /// Whether the past has no more bearing on the requests that are new.
    is_permitted: AtomicBool,
    has_acted: AtomicBool,
    has_password: AtomicBool,
    named: Mutex<Named>,
    earlier_change: Option<HostChange>,
    has_inherited: AtomicBool,
}

/// On what terms a task may change its host.
pub(super) enum Terms {
    Free,
    /// The user is told that it does so a second time.
    Repeat(Reason),
    /// These steps of its block must be taken again first, and the run is past them.
    AfterBlockStart(Vec<StepId>),
}

impl TaskTrail {
    pub fn new(
        desk: Arc<Desk>,
        step: StepId,
        site: Site,
        terms: Terms,
        earlier_change: Option<HostChange>,
    ) -> Self {
        let requests = lock(&desk.requests);
        let next_number = requests.next_number(step);
        let is_fresh = next_number == 0 && requests.open(step, &site.host).is_empty();
        drop(requests);
        Self {
            is_permitted: (is_fresh && matches!(terms, Terms::Free)).into(),
            next_number: next_number.into(),
            recorder: Recorder::new(),
            has_acted: false.into(),
            has_password: false.into(),
            named: Mutex::default(),
            has_inherited: false.into(),
            earlier_change,
            desk,
            step,
            site,
            terms,
        }
    }

    pub fn has_acted(&self) -> bool {
        self.has_acted.load(Relaxed)
    }

    /// The earlier change that this go has reported as its own.
    pub fn inherited(&self) -> Option<&HostChange> {
        self.earlier_change.as_ref().filter(|_| self.has_inherited.load(Relaxed))
    }

    pub fn places(&self, outcome: &Outcome) -> Places {
        let has_changed = outcome.report.status == Status::Changed && self.inherited().is_none();
        lock(&self.named).places(&outcome.result, has_changed)
    }

    pub fn uses_password(&self) -> bool {
        self.has_password.load(Relaxed) || self.desk.passwords.were_read(&self.recorder)
    }

    fn write(&self, entries: impl IntoIterator<Item = Entry>) {
        let mut scribe = lock(&self.desk.scribe);
        entries.into_iter().for_each(|entry| scribe.push(&entry));
        scribe.flush();
    }

    /// Notes what has become of an earlier sitting's request.
    fn settle(&self, requests: &mut Requests, mark @ (step, request): Mark, news: format::News) {
        self.write([Entry::News { step, request, news: news.clone() }]);
        requests.apply(mark, news, &self.site.host, self.desk.sitting);
    }

    /// Why the task's own earlier requests make this go a second one.
    fn clear_own_past(&self) -> Result<Option<Reason>, String> {
        let (Self { step, desk, .. }, mut requests) = (self, lock(&self.desk.requests));
        let mut unknown = requests.open(*step, &self.site.host);
        unknown.extend(requests.begun_otherwise(*step, desk.sitting));
        let is_own = |mark: &Mark| mark.0 == *step;
        if !unknown.is_empty() && !desk.rerun_unknown {
            let which = if unknown.iter().any(is_own) { "This task" } else { "A later task" };
            return Err(format!("{which} {UNKNOWN}"));
        }
        unknown.retain(is_own);
        unknown.iter().for_each(|mark| self.settle(&mut requests, *mark, format::News::Dropped));
        Ok(match unknown.is_empty() {
            true => requests.has_unclaimed(*step, desk.sitting).then_some(Reason::Changed),
            false => Some(Reason::Unknown),
        })
    }
}

impl Trail for TaskTrail {
    fn claim(&self, digest: u128, invocation: Option<&Invocation>) -> Mark {
        let mut requests = lock(&self.desk.requests);
        let mut old = requests.find(self.step, self.desk.sitting, digest, invocation);
        // What a new request writes takes the place of what a later item had once written there.
        if let Some(invocation) = invocation
            && let Some(is_rewritten) = lock(&self.named).add(invocation)
        {
            old = old.filter(|_| !*is_rewritten);
            *is_rewritten = old.is_none();
        }
        old.inspect(|mark| self.settle(&mut requests, *mark, format::News::Claimed))
            .unwrap_or_else(|| (self.step, self.next_number.fetch_add(1, Relaxed)))
    }

    fn note_look(&self, invocation: &Invocation) {
        lock(&self.named).add_read(invocation);
    }

    fn has_past(&self, mark: Mark) -> bool {
        !self.is_permitted.load(Relaxed) || lock(&self.desk.requests).contains(mark)
    }

    fn old_answer(&self, mark: Mark) -> Option<Vec<u8>> {
        lock(&self.desk.requests).answer(mark).map(Vec::from)
    }

    fn under_way(&self) -> Vec<(Mark, Attempt)> {
        let requests = lock(&self.desk.requests);
        let open = requests.open(self.step, &self.site.host).into_iter();
        open.filter_map(|mark| Some((mark, requests.attempt(mark)?))).collect()
    }

    fn permit(&self) -> Result<(), String> {
        if self.is_permitted.load(Relaxed) {
            return Ok(());
        }
        let reason = match &self.terms {
            Terms::AfterBlockStart(steps) => {
                self.write(steps.iter().map(|step| Entry::Voided(*step, Reason::BlockUndone)));
                return Err(
                    "This task must run again, and its block's rescue or always has undone \
                            what came before it. Resume once more, to run the block from its start."
                        .into(),
                );
            }
            Terms::Repeat(reason) => self.clear_own_past().map(|_| Some(*reason))?,
            Terms::Free => self.clear_own_past()?,
        };
        if let Some(reason) = reason {
            let (Site { host, task }, events) = (&self.site, &self.desk.events);
            events.note(
                0,
                format!("{host}: '{}' runs again, because {}.", task.name, reason.words()),
            );
            // It must be on the screen even if the controller dies as the request leaves.
            match Handle::current().runtime_flavor() {
                RuntimeFlavor::MultiThread => tokio::task::block_in_place(|| events.flush()),
                _ => events.flush(),
            }
        }
        self.is_permitted.store(true, Relaxed);
        Ok(())
    }

    fn account_for_past(&self) -> Result<(), String> {
        let cut_off = lock(&self.desk.requests).begun_otherwise(self.step, self.desk.sitting);
        if cut_off.is_empty() { Ok(()) } else { self.clear_own_past().map(drop) }
    }

    fn inherit_change(&self) -> Option<Vec<Text>> {
        self.has_inherited.store(true, Relaxed);
        Some(self.inherited()?.notified.clone())
    }

    fn note(&self, mark @ (step, request): Mark, news: News) {
        let kept = |answer: &[u8], is_kept| ByteBuf::from(if is_kept { answer } else { &[] });
        let proof = |digest| (!self.uses_password()).then_some(digest);
        let news = match news {
            News::Sent(digest, attempt) => {
                self.has_acted.store(true, Relaxed);
                format::News::Sent(proof(digest), attempt.map(|it| (it.agent.0, it.agent.1, it.id)))
            }
            News::Answered(digest, answer) => {
                let proof = proof(digest);
                format::News::Answered(proof, kept(answer, proof.is_some()))
            }
            News::Collected(answer) => {
                let mut requests = lock(&self.desk.requests);
                let answer = kept(answer, requests.can_be_claimed(mark));
                return self.settle(&mut requests, mark, format::News::Collected(answer));
            }
            News::NotBegun => {
                return self.settle(&mut lock(&self.desk.requests), mark, format::News::Dropped);
            }
        };
        self.write([Entry::News { step, request, news }]);
    }

    fn note_typed_password(&self) {
        self.has_password.store(true, Relaxed);
    }

    fn keep(&self, name: &str, bytes: Vec<u8>) {
        if !self.uses_password() {
            let mut scribe = lock(&self.desk.scribe);
            scribe.push(&Entry::Keepsake(name.into(), bytes.into()));
            scribe.sync();
        }
    }

    fn kept(&self, name: &str) -> Option<Vec<u8>> {
        self.desk.keepsakes.get(name).cloned()
    }
}
