//! What a run knows of its jobs.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use connect::{Hosts, Target};
use dsl::variables::Subject;
use engine_core::events::TaskLabel;
use engine_core::lock;
use futures_util::future::join_all;
use pycompat::shlex;
use wire::jobs::{Answer, JobId};

use super::Desk;
use super::desk::DEFAULT_FOLDER;
use super::secrets::Secrets;
use crate::step::Step;

/// How long an interrupted run asks its hosts which jobs still run.
const LAST_LOOK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Register {
    /// Those that it has started and has not seen end, for when it is interrupted.
    running: Mutex<BTreeMap<String, Entry>>,
    pub(crate) secrets: Secrets,
}

#[derive(Clone)]
pub(super) struct Entry {
    /// No desk, which would keep its user's agent alive.
    target: Target,
    folder: String,
    task: Arc<TaskLabel>,
    /// Whether the host is a delegate that the inventory does not know.
    is_stranger: bool,
}

impl Entry {
    pub fn new(step: &Step, desk: &Desk) -> Self {
        let is_stranger =
            step.delegate.as_ref().is_some_and(|it| matches!(it.subject, Subject::Stranger(_)));
        Self {
            target: desk.target.clone(),
            folder: desk.folder.clone(),
            task: step.site.task.clone(),
            is_stranger,
        }
    }

    fn describe(&self, id: &str, sources: &[String], key_file: Option<&str>) -> String {
        let target = &self.target;
        let alone = [format!("{},", target.name())];
        let sources = if self.is_stranger { &alone } else { sources };
        let flags = [
            ("-c", Some(target.connection()).filter(|name| *name != "ssh")),
            ("-u", target.user().filter(|_| !target.is_local())),
            ("--private-key", key_file),
            ("--become-user", target.become_user()),
            ("--async-dir", Some(self.folder.as_str()).filter(|it| *it != DEFAULT_FOLDER)),
        ];
        let mut words = vec!["understudy", "jobs", "wait", id, "-l", target.name()];
        words.extend(sources.iter().flat_map(|source| ["-i", source]));
        words.extend(flags.into_iter().filter_map(|(flag, value)| Some([flag, value?])).flatten());
        words.extend(target.become_user().map(|_| "-b"));
        format!("\n  {}: {}\n    {}", target.name(), self.task.name, shlex::join(words))
    }
}

impl Register {
    pub(super) fn add(&self, id: &JobId, entry: Entry) {
        lock(&self.running).insert(id.to_string(), entry);
    }

    pub fn remove(&self, id: &str) {
        lock(&self.running).remove(id);
    }

    /// Lists the jobs that still run, or that cannot be asked, each with a command that reaches it.
    /// `sources` and `key_file` are the run's `-i` and `--private-key`.
    pub async fn left_running(
        &self,
        hosts: &Hosts,
        sources: &[String],
        key_file: Option<&str>,
    ) -> Option<String> {
        let entries = std::mem::take(&mut *lock(&self.running));
        let lines = join_all(entries.iter().map(async |(id, entry)| {
            let desk = Desk::at(hosts, entry.target.clone(), entry.folder.clone());
            match tokio::time::timeout(LAST_LOOK, desk.wait(id, Duration::ZERO)).await {
                Ok(Ok(Answer::Job(job))) if !job.status.is_running() => String::new(),
                Ok(Ok(Answer::NotFound { .. })) => String::new(),
                _ => entry.describe(id, sources, key_file),
            }
        }));
        let lines = lines.await.concat();
        (!lines.is_empty()).then(|| format!("These jobs are left running:{lines}"))
    }
}
