//! A `no_log` job's result leaves its host as soon as it has been read. The run keeps it instead,
//! for any task that asks again, and so does the journal for a run that is resumed.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use connect::{Hosts, TRAIL, Target};
use engine_core::lock;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use wire::jobs::{Answer, Job, Operation};

use super::Desk;
use crate::step::Step;

/// How long the end of a run waits for a host to remove what is left of a record.
const PATIENCE: Duration = Duration::from_secs(10);

/// All by the job's id.
#[derive(Default)]
pub(crate) struct Secrets {
    /// How many of this run's launches have started each job, or attached to it.
    launches: Mutex<HashMap<String, u32>>,
    /// None once the playbook has had the record removed.
    readings: Mutex<HashMap<String, Option<Reading>>>,
    /// Where an erased record lies. It stays until the run ends, for tasks that look at the file.
    remains: Mutex<HashMap<String, (Target, String)>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Reading {
    host: String,
    job: Job,
}

impl Secrets {
    pub(super) fn note_launch(&self, job: &Job) {
        if job.status.no_log {
            *lock(&self.launches).entry(job.id.to_string()).or_default() += 1;
        }
    }

    pub async fn read(&self, step: &Step, desk: &Desk, id: &str, answer: Answer) -> Answer {
        let earlier = match &answer {
            Answer::NotFound { .. } => {
                self.recall(id).filter(|it| it.host == step.executor().as_str())
            }
            Answer::Job(job) if job.status.erased => self.recall(id),
            Answer::Job(job) if job.status.no_log && !job.status.is_running() => {
                self.take(step, desk, job).await;
                None
            }
            _ => None,
        };
        earlier.map_or(answer, |reading| Answer::Job(reading.job.into()))
    }

    /// For a record that a task has removed. Gives the job, if this run had read it.
    pub fn forget(&self, id: &str) -> Option<Job> {
        lock(&self.remains).remove(id);
        let job = self.recall(id)?.job;
        lock(&self.readings).insert(id.into(), None);
        Some(job)
    }

    pub async fn remove_remains(&self, hosts: &Hosts) {
        let remains = std::mem::take(&mut *lock(&self.remains));
        join_all(remains.into_iter().map(async |(id, (target, folder))| {
            let desk = Desk::at(hosts, target, folder);
            let _ = tokio::time::timeout(PATIENCE, desk.ask(Operation::Remove { id })).await;
        }))
        .await;
    }

    async fn take(&self, step: &Step, desk: &Desk, job: &Job) {
        let id = job.id.to_string();
        let reading = Reading { host: step.executor().to_string(), job: job.clone() };
        let stored = serde_json::to_vec(&reading).unwrap_or_default();
        if step.check_mode || lock(&self.readings).insert(id.clone(), Some(reading)).is_some() {
            return;
        }
        let _ = TRAIL.try_with(|trail| trail.keep(&id, stored));
        let launches = lock(&self.launches).remove(&id).unwrap_or(1);
        let name = match desk.ask(Operation::Erase { id: id.clone(), launches }).await {
            Ok(Answer::Job(erased)) => erased.status.name,
            Ok(_) => return,
            Err(error) => {
                step.warn(format!("The result of the no_log job {id} was not erased: {error}"));
                job.status.name.clone()
            }
        };
        // A named job stays in the list, as the last of its name.
        if name.is_none() {
            lock(&self.remains).insert(id, (desk.target.clone(), desk.folder.clone()));
        }
    }

    fn recall(&self, id: &str) -> Option<Reading> {
        let journaled = || serde_json::from_slice(&TRAIL.try_with(|it| it.kept(id)).ok()??).ok();
        lock(&self.readings).get(id).cloned().unwrap_or_else(journaled)
    }
}
