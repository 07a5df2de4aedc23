//! The ordinary output of a run, laid out as ansible-playbook's.

mod recap;
mod results;

use std::path::Path;
use std::time::Instant;

use dsl::model::{Keyword, Origin};
use dsl::secrets::mask_value;
use dsl::settings::{ansible, callback};
use dsl::value::{Map, Value};
use engine_core::events::{
    Event, JobNews, PlayLabel, Recap, Reporter, Site, TaskKind, TaskLabel, place,
};
use itertools::Itertools;

use super::dump::{Dump, Layout};
use super::occasion::Setup;
use super::palette::Colour;
use super::terminal::{Channel, Terminal};

pub(super) struct Text {
    terminal: Terminal,
    dump: Dump,
    shows: Shows,
    in_lockstep: bool,
    marks_dry_run: bool,
    /// The task whose banner came last: its start, and where it was written.
    last_banner: Option<(u64, String)>,
}

struct Shows {
    failures: Channel,
    ok: bool,
    skipped: bool,
    causes: bool,
    custom_stats: bool,
    check_mode: bool,
    host_starts: bool,
    path_on_failure: bool,
    includes: bool,
    arguments: bool,
    tracebacks: bool,
}

impl Reporter for Text {
    fn report(&mut self, event: &Event, _: Instant) {
        match event {
            Event::PlaybookStarted { path, plays, check_mode } => {
                self.playbook(path, *plays, *check_mode)
            }
            Event::PlayStarted(play) => self.play(play),
            Event::NoHostsMatched => self.terminal.line(Colour::Skip, "skipping: no hosts matched"),
            Event::NoHostsRemaining => self.terminal.banner("NO MORE HOSTS LEFT"),
            // Otherwise a banner waits for a line to go under it.
            Event::TaskStarted(task) if self.in_lockstep && self.shows.ok && self.shows.skipped => {
                self.banner(task)
            }
            Event::HostStarted(site) if self.shows.host_starts => self.host_start(site),
            Event::ItemFinished(report) | Event::HostFinished(report) => self.result(report),
            Event::Retrying { site, retries_left, result } => {
                self.retry(site, *retries_left, result)
            }
            Event::Job { site, id, news } => self.job(site, id, news),
            Event::Included { task, name, hosts, item } if self.shows.includes => {
                self.included(task, name, &hosts.iter().join(", "), item.as_ref())
            }
            Event::Notified { handler, host } if self.terminal.verbosity > 1 => {
                self.terminal
                    .line(Colour::Plain, &format!("NOTIFIED HANDLER {handler} for {host}"));
            }
            Event::Recap(recap) => self.recap(recap),
            Event::Forecast(it) => {
                super::forecast::show(&mut self.terminal, it, self.dump.context_lines)
            }
            other => self.terminal.remark(other),
        }
    }

    fn flush(&mut self) {
        self.terminal.flush();
    }
}

impl Text {
    pub fn new(setup: &Setup, terminal: Terminal, dump: Dump) -> Self {
        let settings = setup.settings;
        let given = |name: &&str| setup.extra_variables.variable(name).ok()??.to_flag();
        let shows_skipped = ansible::DISPLAY_SKIPPED_HOSTS.variables.iter().find_map(given);
        let uses_stderr = settings.is_on(&callback::DISPLAY_FAILED_STDERR);
        let shows = Shows {
            failures: if uses_stderr { Channel::Error } else { Channel::Output },
            ok: settings.is_on(&callback::DISPLAY_OK_HOSTS),
            skipped: shows_skipped.unwrap_or(settings.is_on(&ansible::DISPLAY_SKIPPED_HOSTS)),
            causes: settings.release().error_blocks,
            custom_stats: settings.is_on(&ansible::SHOW_CUSTOM_STATS),
            check_mode: settings.is_on(&callback::CHECK_MODE_MARKERS),
            host_starts: settings.is_on(&callback::SHOW_PER_HOST_START),
            includes: settings.is_on(&callback::DISPLAY_INCLUDED_HOSTS),
            arguments: settings.is_on(&ansible::DISPLAY_ARGS_TO_STDOUT),
            tracebacks: settings
                .list(&ansible::DISPLAY_TRACEBACK)
                .iter()
                .any(|it| it == "error" || it == "always"),
            path_on_failure: settings.is_on(&callback::SHOW_TASK_PATH_ON_FAILURE),
        };
        Self { terminal, dump, shows, in_lockstep: true, marks_dry_run: false, last_banner: None }
    }

    fn playbook(&mut self, path: &Path, plays: usize, check_mode: bool) {
        if self.terminal.verbosity > 1 {
            let name = path.file_name().unwrap_or_default();
            self.terminal.banner(&format!("PLAYBOOK: {}", name.display()));
            self.terminal.line(Colour::Plain, &format!("{plays} plays in {}", path.display()));
        }
        self.marks_dry_run = check_mode && self.shows.check_mode;
        self.dry_run_banner();
    }

    fn recap(&mut self, recap: &Recap) {
        recap::show(&mut self.terminal, recap, self.shows.custom_stats);
        self.dry_run_banner();
    }

    fn dry_run_banner(&mut self) {
        if self.marks_dry_run {
            self.terminal.banner("DRY RUN");
        }
    }

    fn host_start(&mut self, Site { task, host }: &Site) {
        if task.kind != TaskKind::Meta {
            let word = if task.origin == Origin::Handlers { "HANDLER" } else { "TASK" };
            self.terminal.line(Colour::Ok, &format!(" [started {word}: {} on {host}]", task.name));
        }
    }

    fn play(&mut self, play: &PlayLabel) {
        (self.in_lockstep, self.last_banner) = (play.in_lockstep, None);
        let marker = self.marker(play.check_mode);
        self.terminal.banner(&format!("PLAY [{}]{marker}", play.name.trim()));
    }

    /// Unless it is the last one shown. Hosts that do not keep step share a task's banner.
    fn banner(&mut self, task: &TaskLabel) {
        if self.last_banner.as_ref().is_some_and(|(id, _)| *id == task.id) {
            return;
        }
        let written = format!("{} {}", task.span.range.start, task.name);
        let last = self.last_banner.replace((task.id, written.clone()));
        if !self.in_lockstep && last.is_some_and(|(_, last)| last == written) {
            return;
        }
        let word = if task.origin == Origin::Handlers { "RUNNING HANDLER" } else { "TASK" };
        let marker = self.marker(task.check_mode);
        let is_open = self.shows.arguments && !task.written.keywords().has(Keyword::NoLog);
        let arguments = task.written.arguments.named.iter().filter(|_| is_open);
        let arguments =
            arguments.map(|(name, value)| format!(" {name}={}", mask_value(value))).join(",");
        self.terminal.banner(&format!("{word} [{}{arguments}]{marker}", task.name.trim()));
        if self.terminal.verbosity > 1 {
            self.task_path(task);
        }
    }

    fn task_path(&mut self, task: &TaskLabel) {
        self.terminal.line(Colour::Debug, &format!("task path: {}", place(&task.span)));
    }

    fn marker(&self, check_mode: bool) -> &'static str {
        if check_mode && self.shows.check_mode { " [CHECK MODE]" } else { "" }
    }

    fn retry(&mut self, site: &Site, left: u64, result: &Map) {
        let Site { host, task } = site;
        let mut line = format!("FAILED - RETRYING: [{host}]: {} ({left} retries left).", task.name);
        if self.terminal.verbosity > 2 {
            line += &format!("Result was: {}", self.dump.map(result.clone(), Layout::Indented));
        }
        self.terminal.line(Colour::Debug, &line);
    }

    fn job(&mut self, site: &Site, id: &str, news: &JobNews) {
        let host = &site.host;
        let line = match news {
            JobNews::Started { .. } => return,
            JobNews::StillRunning { .. } => {
                format!("ASYNC POLL on {host}: jid={id} started=True finished=False")
            }
            JobNews::Succeeded => format!("ASYNC OK on {host}: jid={id}"),
            JobNews::Failed => format!("ASYNC FAILED on {host}: jid={id}"),
        };
        self.terminal.line(Colour::Debug, &line);
    }

    fn included(&mut self, task: &TaskLabel, name: &str, hosts: &str, item: Option<&Value>) {
        self.banner(task);
        let item = item.filter(|item| item.is_truthy());
        let item = item.map(|item| format!(" => (item={item})")).unwrap_or_default();
        self.terminal.line(Colour::Included, &format!("included: {name} for {hosts}{item}"));
    }
}
