//! The jobs that a run has started and has not seen end, for when it is interrupted.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use dsl::value::Text;
use futures_util::future::join_all;
use modules::jobs::{Answer, JobId};
use pycompat::shlex;

use super::Desk;
use super::desk::DEFAULT_FOLDER;
use crate::actions::{Result, Step};

/// How long an interrupted run asks its hosts which jobs still run.
const LAST_LOOK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Register(Mutex<BTreeMap<String, Entry>>);

#[derive(Clone)]
pub(super) struct Entry {
    desk: Desk,
    host: Text,
    task: String,
    user: Option<String>,
    become_user: Option<String>,
}

impl Entry {
    pub fn new(step: &Step, desk: &Desk) -> Result<Self> {
        let target = step.target()?;
        Ok(Self {
            desk: desk.clone(),
            host: step.executor().clone(),
            task: step.site.task.name.clone(),
            user: target.user().filter(|_| !target.is_local()).map(String::from),
            become_user: target.become_user().map(String::from),
        })
    }

    fn command(&self, id: &str, flags: &[String]) -> String {
        let mut words = vec!["understudy", "jobs", "wait", id, "-l", &self.host];
        words.extend(flags.iter().map(String::as_str));
        words.extend(self.user.iter().flat_map(|user| ["-u", user]));
        words.extend(self.become_user.iter().flat_map(|user| ["-b", "--become-user", user]));
        if self.desk.folder != DEFAULT_FOLDER {
            words.extend(["--async-dir", &self.desk.folder]);
        }
        shlex::join(words)
    }
}

impl Register {
    pub(super) fn add(&self, id: &JobId, entry: Entry) {
        self.entries().insert(id.to_string(), entry);
    }

    pub fn remove(&self, id: &str) {
        self.entries().remove(id);
    }

    /// Lists the jobs that still run, or that cannot be asked, each with a command that reaches it.
    /// `flags` are those of the run that chose its inventory and connections.
    pub async fn left_running(&self, flags: &[String]) -> Option<String> {
        let entries = std::mem::take(&mut *self.entries());
        let lines = join_all(entries.iter().map(async |(id, entry)| {
            match tokio::time::timeout(LAST_LOOK, entry.desk.wait(id, Duration::ZERO)).await {
                Ok(Ok(Answer::Job(job))) if !job.status.is_running() => String::new(),
                Ok(Ok(Answer::NotFound { .. })) => String::new(),
                _ => format!("\n  {}: {}\n    {}", entry.host, entry.task, entry.command(id, flags)),
            }
        }));
        let lines = lines.await.concat();
        (!lines.is_empty()).then(|| format!("These jobs are left running:{lines}"))
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<String, Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
