//! What happened where and when, without the results that no summary shows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dsl::value::{Text, Value};
use engine_core::Property;
use engine_core::events::{Event, JobNews, Part, Report, Site, Status, Tally, TaskKind, TaskLabel};
use itertools::Itertools;

use crate::dump::{Dump, Layout};
use crate::units::{Clock, clip};
use crate::{diff, forecast};

/// How many characters of results, and of diffs, are kept for one task on one host.
const MAX_TEXT: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct History {
    pub clock: Clock,
    /// The time of the last event. All times count from the start of the run.
    pub length: Duration,
    pub playbooks: Vec<String>,
    pub plays: Vec<String>,
    pub steps: Vec<Step>,
    pub jobs: Vec<Job>,
    pub errors: Vec<String>,
    pub recap: Vec<(Text, Tally)>,
    pub forecasts: Vec<(Text, Vec<forecast::Part>)>,
    open: HashMap<(u64, Text), Step>,
    running_jobs: HashMap<(Text, String), usize>,
}

/// One task on one host.
pub struct Step {
    pub play: usize,
    pub site: Site,
    pub start: Duration,
    pub end: Duration,
    pub status: Status,
    pub retries: usize,
    /// Why it failed or was skipped.
    pub message: String,
    /// Its result if it failed, or those of the items that did.
    pub failures: String,
    pub diff: String,
    /// In a rehearsal, its verdict, unless it was simply rehearsed.
    pub verdict: String,
}

impl Step {
    pub fn time(&self) -> Duration {
        self.end.saturating_sub(self.start)
    }
}

pub struct Job {
    pub site: Site,
    pub start: Duration,
    /// When the run saw it end, if it did.
    pub end: Option<Duration>,
}

/// One start of a task, from its first host to its last.
pub struct Round<'a> {
    pub task: &'a Arc<TaskLabel>,
    pub time: Duration,
    pub slowest: &'a Step,
    pub hosts: usize,
}

impl History {
    pub fn add(&mut self, event: &Event, moment: Instant, dump: &Dump) {
        self.length = self.length.max(moment - self.clock.origin);
        match event {
            Event::PlaybookStarted { path, .. } => {
                self.playbooks.push(path.file_name().unwrap_or_default().display().to_string());
            }
            Event::PlayStarted(play) => self.plays.push(play.name.clone()),
            Event::HostStarted(site) => _ = self.step(site),
            Event::Retrying { site, .. } => self.step(site).retries += 1,
            Event::Job { site, id, news: JobNews::Started { .. } } => {
                self.running_jobs.insert((site.host.clone(), id.clone()), self.jobs.len());
                self.jobs.push(Job { site: site.clone(), start: self.length, end: None });
            }
            Event::Job { site, id, news: JobNews::Succeeded | JobNews::Failed } => {
                self.end_job(site, id.clone());
            }
            Event::ItemFinished(report) => self.note(report, dump),
            Event::HostFinished(report) => self.close(report, dump),
            Event::Error(error) => self.errors.push(error.to_string()),
            Event::Recap(recap) => self.recap.clone_from(&recap.hosts),
            Event::Forecast(it) => {
                let parts = forecast::parts(it, forecast::Extent::Usual, dump.context_lines);
                self.forecasts.push((it.host.clone(), parts));
            }
            _ => {}
        }
    }

    fn step(&mut self, site: &Site) -> &mut Step {
        self.open.entry((site.task.id, site.host.clone())).or_insert_with(|| Step {
            play: self.plays.len().saturating_sub(1),
            site: site.clone(),
            start: self.length,
            end: self.length,
            status: Status::Ok,
            retries: 0,
            message: String::new(),
            failures: String::new(),
            diff: String::new(),
            verdict: String::new(),
        })
    }

    fn end_job(&mut self, site: &Site, id: String) {
        if let Some(index) = self.running_jobs.remove(&(site.host.clone(), id)) {
            self.jobs[index].end = Some(self.length);
        }
    }

    fn note(&mut self, report: &Report, dump: &Dump) {
        let field = |key| report.result.get(key).filter(|value| value.is_truthy());
        if report.site.task.has(Property::WatchesJob) && field("finished").is_some() {
            let id = field("ansible_job_id").map(Value::to_string).unwrap_or_default();
            self.end_job(&report.site, id);
        }
        let result = || dump.result(report, Layout::Indented);
        let failure = match (&report.part, report.status) {
            (Part::Whole, Status::Failed(_) | Status::Unreachable(_)) => result(),
            (Part::Item(label), Status::Failed(_) | Status::Unreachable(_)) => {
                format!("item={label} => {}\n", result())
            }
            _ => String::new(),
        };
        let step = self.step(&report.site);
        append(&mut step.failures, &failure);
        append(&mut step.diff, &diff::of(report, dump.context_lines).unwrap_or_default());
    }

    fn close(&mut self, report: &Report, dump: &Dump) {
        self.note(report, dump);
        let Site { task, host } = &report.site;
        let Some(mut step) = self.open.remove(&(task.id, host.clone())) else { return };
        (step.end, step.status) = (self.length, report.status);
        let trial = report.trial.as_ref().filter(|trial| !trial.reason.is_empty());
        step.verdict = trial.map(forecast::verdict).unwrap_or_default();
        if !matches!(report.status, Status::Ok | Status::Changed) {
            let keys = ["msg", "skip_reason", "censored"];
            let reason = keys.into_iter().find_map(|key| report.result.get(key));
            step.message = clip(&reason.map(Value::to_string).unwrap_or_default(), 500);
        }
        if task.kind == TaskKind::Module || !step.failures.is_empty() {
            self.steps.push(step);
        }
    }

    /// The slowest first.
    pub fn rounds(&self) -> Vec<Round<'_>> {
        let groups = self.steps.iter().into_group_map_by(|step| step.site.task.id);
        let rounds = groups.into_values().filter_map(|steps| {
            let (start, end) =
                (steps.iter().map(|it| it.start).min()?, steps.iter().map(|it| it.end).max()?);
            let slowest = *steps.iter().max_by_key(|step| step.time())?;
            Some(Round { task: &slowest.site.task, time: end - start, slowest, hosts: steps.len() })
        });
        rounds.sorted_by_key(|round| (std::cmp::Reverse(round.time), round.task.id)).collect()
    }

    /// Each host with the time that it worked and its steps, the slowest first.
    pub fn hosts(&self) -> Vec<(&Text, Duration, Vec<&Step>)> {
        let groups = self.steps.iter().into_group_map_by(|step| &step.site.host);
        let time = |steps: &[&Step]| steps.iter().map(|step| step.time()).sum();
        let hosts = groups.into_iter().map(|(host, steps)| (host, time(&steps), steps));
        hosts.sorted_by_key(|(host, time, _)| (std::cmp::Reverse(*time), *host)).collect()
    }
}

fn append(text: &mut String, more: &str) {
    if text.len() < MAX_TEXT {
        *text += &clip(more, MAX_TEXT);
    }
}
