//! What a resumed run knows of the run before it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use dsl::playbook::{Keyword, Meta, Origin, Task};
use dsl::value::{Map, Value};
use dsl::vault::Vault;
use modules::protocol::{Attempt, Token};
use sha2::{Digest, Sha256};

use super::format::{Entry, Finished, Identity, Kind, News, Verdict};
use super::values::load_map;
use crate::actions::Effect;
use crate::connection::{Mark, Recalled};
use crate::events::{Detail, Part, Report, Site, Status, TaskLabel};
use crate::worker::Outcome;

pub(crate) struct TaskMark {
    pub(super) identity: Identity,
    /// Whether anything can read its result later.
    pub(super) keeps_result: bool,
}

impl TaskMark {
    pub fn new(task: &Task, label: &TaskLabel) -> Self {
        let is_own = |span: &dsl::diagnostic::Span| {
            task.origin != Origin::FactGathering
                && span.source.path == task.span.source.path
                && task.span.range.contains(&span.range.start)
        };
        let keywords =
            Keyword::all().filter(|keyword| *keyword != Keyword::Tags).flat_map(|keyword| {
                let own = task.keywords().all(keyword).filter(move |written| is_own(&written.span));
                own.flat_map(move |written| [keyword.name().into(), written.value.clone()])
            });
        let looping =
            task.looping.iter().flat_map(|it| [it.lookup.clone().into(), it.items.value.clone()]);
        let templated = task.arguments.templated.iter().map(|written| written.value.clone());
        let plain = [
            task.short_action().into(),
            task.register.clone().into(),
            task.arguments.named.clone().into(),
        ];
        let said: Value =
            plain.into_iter().chain(templated).chain(looping).chain(keywords).collect();
        let digest = Sha256::digest(said.to_string());
        let identity = Identity {
            fingerprint: digest.iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte)),
            name: task.name.as_ref().map(|name| task.title(name)),
            action: task.short_action().into(),
            // Not the line: counting lines for each task would make a long file cost its square.
            place: task.span.source.path.display().to_string(),
            kind: match task.origin {
                Origin::FactGathering => Kind::Gathering,
                _ if label.is_for_all => Kind::Shared,
                _ => Kind::Own,
            },
        };
        Self { identity, keeps_result: task.register.is_some() }
    }
}

struct Done {
    task: Identity,
    status: Status,
    result: Arc<Map>,
    effects: Vec<Effect>,
}

/// The requests of a task that had not ended.
#[derive(Clone, Default)]
pub(super) struct OldTrail {
    pub task: u64,
    pub requests: HashMap<Mark, Recalled>,
}

impl OldTrail {
    pub fn is_open(&self) -> bool {
        self.requests.values().any(|request| matches!(request, Recalled::Sent(_)))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Past {
    queues: HashMap<(Kind, String), VecDeque<Arc<Done>>>,
    /// The fingerprints of the tasks at which hosts stopped. From there on the playbook may change.
    stops: HashSet<u64>,
    trails: HashMap<String, OldTrail>,
}

fn queue_key(kind: Kind, host: &str) -> (Kind, String) {
    (kind, if kind == Kind::Shared { String::new() } else { host.into() })
}

impl Past {
    pub fn finished_tasks(&self) -> usize {
        self.queues.values().map(VecDeque::len).sum()
    }

    /// The outcome of this task, or of the one that it was before an edit.
    pub fn recall(&mut self, task: &TaskMark, site: &Site) -> Option<Outcome> {
        let now = &task.identity;
        let queue = self.queues.get_mut(&queue_key(now.kind, &site.host))?;
        let was_edited = |Done { task: then, .. }: &Done| {
            let is_same_step =
                then.name == now.name && (now.name.is_some() || then.action == now.action);
            is_same_step && (now.name.is_some() || self.stops.contains(&then.fingerprint))
        };
        let index = queue.iter().position(|done| done.task.fingerprint == now.fingerprint);
        let done =
            queue.remove(index.or_else(|| queue.iter().position(|done| was_edited(done)))?)?;
        Some(outcome(site, done.status, done.result.clone(), done.effects.clone()))
    }

    /// The task that this host must come to next, unless that is at or past a stop.
    pub fn settled_next(&self, host: &str) -> Option<(u64, String)> {
        let task = &self.queues.get(&queue_key(Kind::Own, host))?.front()?.task;
        let description =
            format!("'{}' ({})", task.name.as_ref().unwrap_or(&task.action), task.place);
        (!self.stops.contains(&task.fingerprint)).then_some((task.fingerprint, description))
    }

    /// As [`Self::recall`] for the part that may not change. The error describes the task that the
    /// host had finished in this one's place.
    pub fn recall_settled(
        &mut self,
        task: &TaskMark,
        site: &Site,
    ) -> Result<Option<Outcome>, String> {
        match (self.settled_next(&site.host), task.identity.kind) {
            (None, _) => Ok(None),
            (Some((fingerprint, was)), Kind::Own) if fingerprint != task.identity.fingerprint => {
                Err(was)
            }
            (Some((_, was)), Kind::Shared) => self.recall(task, site).map(Some).ok_or(was),
            _ => Ok(self
                .recall(task, site)
                .or_else(|| Some(outcome(site, Status::Ok, Arc::default(), Vec::new())))),
        }
    }

    pub(super) fn take_trail(&mut self, host: &str) -> OldTrail {
        self.trails.remove(host).unwrap_or_default()
    }
}

pub(crate) fn outcome(
    site: &Site,
    status: Status,
    result: Arc<Map>,
    effects: Vec<Effect>,
) -> Outcome {
    let (site, delegate, detail, part, cause) =
        (site.clone(), None, Detail::Never, Part::Whole, None);
    Outcome {
        report: Report { site, delegate, status, result: Arc::default(), detail, part, cause },
        result,
        effects,
    }
}

/// Reads a journal's entries in order.
pub(super) struct Builder {
    vault: Arc<Vault>,
    /// Whether this release can decode the hosts' answers.
    speaks_protocol: bool,
    done: HashMap<String, Vec<Arc<Done>>>,
    /// For each host that was lost, how many of its tasks stand. It takes up again from there.
    cuts: HashMap<String, usize>,
    /// The order in which tasks that are shared had ended, by host and index.
    shared: Vec<(String, usize, Arc<Done>)>,
    stops: HashSet<u64>,
    trails: HashMap<String, OldTrail>,
}

impl Builder {
    pub fn new(vault: Arc<Vault>, speaks_protocol: bool) -> Self {
        let (done, cuts, shared, stops, trails) = Default::default();
        Self { vault, speaks_protocol, done, cuts, shared, stops, trails }
    }

    pub fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Finished(finished) => self.add_finished(finished),
            Entry::Request { host, .. } if self.cuts.contains_key(&host) => {}
            Entry::Request { host, task, kind, ordinal, news } => {
                let trail = self.trails.entry(host).or_default();
                if trail.task != task {
                    *trail = OldTrail { task, ..OldTrail::default() };
                }
                let recalled = match news {
                    _ if !self.speaks_protocol => Recalled::Sent(None),
                    News::Sent(attempt) => Recalled::Sent(
                        attempt.map(|(high, low, id)| Attempt { agent: Token(high, low), id }),
                    ),
                    News::Answered(answer) => Recalled::Answered(answer.into_vec()),
                };
                trail.requests.insert((kind, ordinal), recalled);
            }
        }
    }

    fn add_finished(&mut self, finished: Finished) {
        let Finished { host, task, verdict, result, effects, lost } = finished;
        let is_the_cause =
            lost.contains(&host) && matches!(verdict, Verdict::Failed | Verdict::Unreachable);
        let is_unsettled = verdict == Verdict::Unreachable
            || self.trails.get(&host).is_some_and(OldTrail::is_open);
        if !(self.cuts.contains_key(&host) || is_the_cause && is_unsettled) {
            self.trails.remove(&host);
        }
        let effects: Vec<_> =
            effects.into_iter().map(|change| change.into_effect(&self.vault)).collect();
        if effects.iter().any(|effect| matches!(effect, Effect::Meta(Meta::ClearHostErrors))) {
            self.cuts.drain().for_each(|(host, _)| drop(self.trails.remove(&host)));
        }
        let result = Arc::new(load_map(result, &self.vault));
        let done = Arc::new(Done { task, status: verdict.status(), result, effects });
        let own = self.done.entry(host.clone()).or_default();
        if is_the_cause {
            self.cuts.entry(host.clone()).or_insert(own.len());
            self.stops.insert(done.task.fingerprint);
        }
        self.shared
            .extend((done.task.kind == Kind::Shared).then(|| (host, own.len(), done.clone())));
        own.push(done);
        for host in lost {
            let length = self.done.get(&host).map_or(0, Vec::len);
            self.cuts.entry(host).or_insert(length);
        }
    }

    /// Forgets each fatal failure, and the `always` and the handlers that followed it.
    pub fn end_sitting(&mut self) {
        self.shared.retain(|(host, index, _)| self.cuts.get(host).is_none_or(|cut| index < cut));
        for (host, cut) in self.cuts.drain() {
            self.done.entry(host).or_default().truncate(cut);
        }
    }

    pub fn finish(mut self) -> Past {
        self.end_sitting();
        self.stops.extend(self.trails.values().map(|trail| trail.task));
        let mut past = Past { queues: HashMap::new(), stops: self.stops, trails: self.trails };
        let own =
            self.done.iter().flat_map(|(host, done)| done.iter().map(move |done| (host, done)));
        let own = own.filter(|(_, done)| done.task.kind != Kind::Shared);
        for (host, done) in own.chain(self.shared.iter().map(|(host, _, done)| (host, done))) {
            past.queues.entry(queue_key(done.task.kind, host)).or_default().push_back(done.clone());
        }
        past
    }
}
