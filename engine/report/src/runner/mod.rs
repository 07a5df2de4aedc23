//! The job events that ansible-runner, and through it AWX, expects from its `awx_display` callback.

mod context;
mod courier;
mod results;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::map;
use dsl::settings::{Settings, runner};
use dsl::value::{Map, Text};
use engine_core::events::{Event, JobNews, Report, Reporter, TaskKind, TaskLabel};
use jiff::Timestamp;
use plugins::Catalog;

use context::{Context, JobEvent};
use courier::Courier;

use super::callback::{self, JobEnd, JobEnds};
use super::dump::Dump;
use super::labels::conceal;
use super::units::Clock;

/// The stdout callback that ansible-runner asks for.
pub(crate) const CALLBACK: &str = "awx_display";

/// Stands before the reporter for standard output, and says to which job event its text belongs.
pub(super) struct JobEvents {
    display: Box<dyn Reporter>,
    courier: Courier,
    context: Context,
    dump: Dump,
    /// An ad hoc command has no events for its play and its task.
    is_ad_hoc: bool,
    verbosity: u8,
    clock: Clock,
    /// That of the event in hand.
    moment: Instant,
    started: HashMap<Text, Timestamp>,
    job_ends: JobEnds,
    /// The `meta` task that a host began last.
    last_meta: Option<u64>,
    said: HashSet<String>,
}

impl Reporter for JobEvents {
    fn report(&mut self, event: &Event, moment: Instant) {
        self.moment = moment;
        if self.job_ends.hold(event) {
            return;
        }
        let concealed = conceal(event, &self.dump);
        let recorded = concealed.as_ref().unwrap_or(event);
        self.lead_up_to(recorded);
        match self.translate(recorded) {
            Some(job_event) => self.send(job_event, Some(event)),
            None => self.display.report(event, self.moment),
        }
    }

    fn flush(&mut self) {
        self.display.flush();
    }

    fn finish(&mut self) {
        self.display.finish();
    }
}

impl JobEvents {
    /// `display` gives the reporter of a stdout callback, by its name.
    pub fn new(
        settings: &Settings,
        catalog: &Arc<Catalog>,
        verbosity: u8,
        display: impl FnOnce(String) -> Result<Box<dyn Reporter>>,
    ) -> Result<Self> {
        let courier = Courier::new(settings)?;
        let is_ad_hoc = courier.is_for_ad_hoc_command();
        let name = settings.text(&runner::ORIGINAL_CALLBACK);
        let name = name.as_deref().filter(|name| !["", CALLBACK].contains(name));
        let name = name.unwrap_or(if is_ad_hoc { "minimal" } else { "default" }).into();
        Ok(Self {
            display: display(name)?,
            courier,
            context: Context::new(catalog.clone())?,
            dump: Dump::new(settings, verbosity)?,
            is_ad_hoc,
            verbosity,
            clock: Clock::default(),
            moment: Instant::now(),
            started: HashMap::new(),
            job_ends: JobEnds::default(),
            last_meta: None,
            said: HashSet::new(),
        })
    }

    /// What `shown` prints becomes the job event's `stdout`.
    fn send(&mut self, job_event: JobEvent, shown: Option<&Event>) {
        self.display.flush();
        self.courier.open(job_event, self.clock.at(self.moment));
        shown.into_iter().for_each(|event| self.display.report(event, self.moment));
        self.display.flush();
        self.courier.close();
    }

    /// Sends the job events that come just before a result's own.
    fn lead_up_to(&mut self, event: &Event) {
        if let Some(JobEnd { callback, site, id, news, result }) = self.job_ends.release(event) {
            let fields = map! { "res" => result, "jid" => id.as_str() };
            let job_event = self.context.on_host(callback, &site, fields);
            self.send(job_event, Some(&Event::Job { site, id, news }));
        }
        if let Event::ItemFinished(report) | Event::HostFinished(report) = event
            && report.announces_diff()
        {
            let fields = map! { "diff" => report.result.get("diff").cloned() };
            let diff = self.context.on_host("runner_on_file_diff", &report.site, fields);
            self.send(diff, None);
        }
    }

    fn translate(&mut self, event: &Event) -> Option<JobEvent> {
        let context = &mut self.context;
        Some(match event {
            Event::PlaybookStarted { path, .. } => context.start_playbook(path),
            Event::Prompting { name, options } => {
                context.event("playbook_on_vars_prompt", callback::prompt(name, options))
            }
            Event::PlayStarted(_) if self.is_ad_hoc => return None,
            Event::PlayStarted(play) => context.start_play(play),
            Event::NoHostsMatched => context.event("playbook_on_no_hosts_matched", Map::default()),
            Event::NoHostsRemaining => {
                context.event("playbook_on_no_hosts_remaining", Map::default())
            }
            Event::TaskStarted(task) => {
                return Some(context.start_task(task)).filter(|_| !self.is_ad_hoc);
            }
            Event::HostStarted(site) if site.task.kind == TaskKind::Meta => {
                return self.restart_meta(&site.task);
            }
            Event::HostStarted(site) => {
                self.started.insert(site.host.clone(), self.clock.at(self.moment));
                context.on_host("runner_on_start", site, Map::default())
            }
            Event::ItemFinished(report) | Event::HostFinished(report) => {
                return self.result(report);
            }
            Event::Retrying { site, retries_left, result } => {
                let result = callback::retried(result, *retries_left);
                context.on_host("runner_retry", site, map! { "res" => result })
            }
            Event::Job { site, id, news: JobNews::StillRunning { .. } } => {
                let fields = map! { "res" => callback::polled(id), "jid" => id.as_str() };
                context.on_host("runner_on_async_poll", site, fields)
            }
            Event::Included { name, .. } => {
                context.event("playbook_on_include", map! { "included_file" => name.as_str() })
            }
            Event::Notified { handler, host } => {
                context.event("playbook_on_notify", map! { "host" => host, "handler" => handler })
            }
            Event::Recap(recap) => context.end_playbook(results::stats(recap)),
            Event::Note { verbosity, .. } if *verbosity <= self.verbosity => {
                context.event("verbose", Map::default())
            }
            Event::Forecast(_) => context.event("verbose", Map::default()),
            Event::Warning(warning) => return self.remark("warning", warning),
            Event::Error(error) => return self.remark("error", error),
            _ => return None,
        })
    }

    /// Ansible starts a `meta` task anew for each host after the first.
    fn restart_meta(&mut self, task: &TaskLabel) -> Option<JobEvent> {
        let is_repeated = self.last_meta.replace(task.id) == Some(task.id);
        is_repeated.then(|| self.context.start_task(task))
    }

    fn result(&mut self, report: &Report) -> Option<JobEvent> {
        let started = self.started.get(&report.site.host).copied();
        let (kind, fields) = results::describe(report, started, self.clock.at(self.moment))?;
        Some(self.context.on_host(kind, &report.site, fields))
    }

    /// The display shows each only once, and an event without text would say nothing.
    fn remark(&mut self, kind: &'static str, remark: &Diagnostic) -> Option<JobEvent> {
        self.said.insert(remark.render()).then(|| self.context.event(kind, map! { kind => true }))
    }
}

/// As Python's `isoformat` writes it.
fn iso_time(time: Timestamp) -> String {
    format!("{time:.6}").replace('Z', "+00:00")
}
