//! Writes down a task's requests, and recalls those of the run that is being resumed.
//!
//! A request that had been answered gets that answer again. One that had only been sent is
//! collected from the host, where the agent that ran it has left its outcome.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use dsl::value::Text;

use super::format::{Entry, News};
use super::past::OldTrail;
use super::{Journal, TaskMark};
use crate::connection::{Mark, Recalled, Trail};
use crate::lock;

pub(super) struct TaskTrail {
    journal: Arc<Journal>,
    host: Text,
    task: u64,
    old: OldTrail,
    counts: Mutex<HashMap<String, usize>>,
}

impl TaskTrail {
    pub fn new(journal: Arc<Journal>, host: Text, task: &TaskMark, old: OldTrail) -> Self {
        Self { journal, host, task: task.identity.fingerprint, old, counts: Mutex::default() }
    }
}

impl Trail for TaskTrail {
    fn next(&self, kind: &str) -> (Mark, Option<Recalled>) {
        let mut counts = lock(&self.counts);
        let is_first = counts.is_empty();
        let count = counts.entry(kind.into()).or_default();
        let mark = (kind.into(), std::mem::replace(count, *count + 1));
        // The task has been edited, so nothing that the old one did answers for it.
        if self.old.task != self.task {
            return (mark, (is_first && self.old.is_open()).then_some(Recalled::Sent(None)));
        }
        let recalled = self.old.requests.get(&mark).cloned();
        (mark, recalled)
    }

    fn note(&self, (kind, ordinal): &Mark, news: Recalled) {
        let news = match news {
            Recalled::Sent(attempt) => {
                News::Sent(attempt.map(|it| (it.agent.0, it.agent.1, it.id)))
            }
            Recalled::Answered(answer) => News::Answered(answer.into()),
        };
        let (host, kind) = (self.host.to_string(), kind.clone());
        self.journal.write_now(&Entry::Request {
            host,
            task: self.task,
            kind,
            ordinal: *ordinal,
            news,
        });
    }

    fn may_repeat(&self) -> bool {
        self.journal.rerun_unknown
    }
}
