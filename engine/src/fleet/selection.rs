//! Which hosts and which jobs the words of a command line mean.

use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::HostId;
use wire::jobs::{Job, JobId};

use super::Order;
use crate::project::Project;

pub(super) struct Selection {
    pub hosts: Vec<HostId>,
    /// Ids and names.
    jobs: Vec<String>,
    /// The names among them that may have been meant for hosts.
    doubtful: Vec<String>,
}

impl Selection {
    /// A word that matches hosts is a pattern, unless it starts with `name=`.
    pub fn new(words: &[String], project: &Project) -> Result<Self> {
        if words.iter().any(|word| word.trim_matches([' ', ',', ':']).is_empty()) {
            return Err(Diagnostic::new("An empty word names neither a host nor a job."));
        }
        let is_job = |word: &str| JobId::parse(word).is_some() || word.starts_with("name=");
        let is_pattern = |word: &&String| {
            let matches = || project.inventory.select(word).is_ok_and(|hosts| !hosts.is_empty());
            *word == "all" || !is_job(word) && matches()
        };
        let (patterns, jobs): (Vec<_>, Vec<_>) = words.iter().partition(is_pattern);
        // A word that matches no host is no cause for a warning here.
        project.loader.take_warnings();

        let pattern = match (patterns.as_slice(), &project.limit) {
            ([], None) if project.inventory.is_empty() => "localhost".into(),
            // The implicit localhost is not one of `all`.
            ([], Some(_)) => "all,localhost".into(),
            ([], None) => "all".into(),
            (patterns, _) => itertools::join(patterns, ","),
        };
        let doubtful = jobs.iter().copied().filter(|word| !is_job(word)).cloned().collect();
        let jobs = jobs.iter().map(|word| word.strip_prefix("name=").unwrap_or(word).into());
        Ok(Self { hosts: project.targets(&pattern)?, jobs: jobs.collect(), doubtful })
    }

    pub fn refuse_jobs(&self, why: &str) -> Result<()> {
        match self.jobs.first() {
            Some(word) => Err(Diagnostic::new(format!("'{word}' matches no host, and {why}."))),
            None => Ok(()),
        }
    }

    /// Of one host's jobs, oldest first, those that the order is about.
    pub fn pick(&self, mut jobs: Vec<Job>, order: Order) -> Vec<Job> {
        match (order, self.jobs.is_empty()) {
            (Order::List | Order::Logs(_), true) => {}
            (_, true) => jobs.retain(|job| job.status.is_running()),
            (Order::List, false) => {
                jobs.retain(|job| self.jobs.iter().any(|it| is_called(job, it)))
            }
            (_, false) => {
                let latest = |word: &String| jobs.iter().rfind(|job| is_called(job, word));
                let ids: Vec<_> =
                    self.jobs.iter().filter_map(latest).map(|it| it.id.clone()).collect();
                jobs.retain(|job| ids.contains(&job.id));
            }
        }
        jobs
    }

    /// Whether a word that names nothing may have been there to spare the other hosts.
    pub fn may_be_too_wide(&self, unmatched: &[String]) -> bool {
        unmatched.iter().any(|word| self.doubtful.contains(word))
    }

    pub fn unmatched<'a>(&self, found: impl Iterator<Item = &'a Job> + Clone) -> Vec<String> {
        let is_missing = |word: &&String| !found.clone().any(|job| is_called(job, word));
        self.jobs.iter().filter(is_missing).cloned().collect()
    }
}

fn is_called(job: &Job, word: &str) -> bool {
    job.id.as_str() == word || job.status.name.as_deref() == Some(word)
}
