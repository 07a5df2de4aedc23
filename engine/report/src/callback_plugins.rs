//! Passes the run's events on to callback plugins.

use std::sync::Arc;
use std::time::Instant;

use dsl::diagnostic::Diagnostic;
use dsl::map;
use dsl::model::Origin;
use dsl::settings::{Settings, ansible};
use dsl::template::Result;
use dsl::value::{Map, Value};
use engine_core::events::{
    Consequence, Event, JobNews, Part, PlayLabel, Recap, Report, Reporter, Site, Status, TaskKind,
    TaskLabel, place,
};
use plugins::Kind;
use plugins::bridge::{Access, Bridge, Conversation, Leash, Remark, Request, Verdict};

use super::callback::{JobEnd, JobEnds, polled, prompt, retried};

/// Stands before the reporter for standard output, through which the plugins print.
struct Callbacks {
    terminal: Box<dyn Reporter>,
    /// Gone once the plugins' process has failed.
    plugins: Option<(Conversation, Leash)>,
    /// Whether a plugin shows the run in the terminal's place.
    replaces_terminal: bool,
    job_ends: JobEnds,
    /// Its workers end with it, and events are still told after the run has let go of it.
    _bridge: Arc<Bridge>,
}

/// Adds the callback plugins that are enabled or lie in a plugin folder, and the one that
/// `stdout` names. With none, it starts nothing.
pub(crate) fn with_callbacks(
    bridge: &Arc<Bridge>,
    settings: &Settings,
    mut terminal: Box<dyn Reporter>,
    stdout: Option<&str>,
    verbosity: u8,
) -> Box<dyn Reporter> {
    let files = bridge.collections.own_files(Kind::Callback);
    let own = files.iter().filter_map(|file| file.file_stem()?.to_str());
    let own = own.filter(|name| *name != super::runner::CALLBACK);
    let enabled = settings.list(&ansible::CALLBACKS_ENABLED);
    let names = stdout.into_iter().chain(enabled.iter().map(String::as_str)).chain(own);
    let names: Vec<_> = names.map(|name| format!("'{name}'")).collect();
    if names.is_empty() {
        return terminal;
    }
    let request = Request::StartCallbacks { stdout, verbosity: verbosity.into() };
    let opened = bridge.converse("a callback plugin", request, Access::none());
    let started = opened.and_then(|(mut plugins, leash)| {
        await_verdict(&mut plugins, &mut *terminal)?.into_result().map(|_| (plugins, leash))
    });
    let plugins = started.inspect_err(|cause| {
        let message = format!("The callback plugins {} are not run: {cause}", names.join(", "));
        warn(&mut *terminal, message);
    });
    Box::new(Callbacks {
        terminal,
        plugins: plugins.ok(),
        replaces_terminal: stdout.is_some(),
        job_ends: JobEnds::default(),
        _bridge: bridge.clone(),
    })
}

/// Shows what the plugins print meanwhile.
fn await_verdict(plugins: &mut Conversation, terminal: &mut dyn Reporter) -> Result<Verdict> {
    plugins.verdict(|remark| match remark {
        Remark::Say { text, .. } => {
            terminal.report(&Event::Note { verbosity: 0, text }, Instant::now())
        }
        Remark::Warn { text } => warn(terminal, text),
    })
}

fn warn(terminal: &mut dyn Reporter, message: String) {
    terminal.report(&Event::Warning(Diagnostic::new(message)), Instant::now());
}

impl Callbacks {
    fn tell(&mut self, Call { method, subjects, options }: Call) -> Result<()> {
        let Some((plugins, _)) = &mut self.plugins else { return Ok(()) };
        // A plugin may take long, and what came before it should not wait.
        self.terminal.flush();
        plugins.request(Request::Callback { method, subjects, options }, &[])?;
        if let Err(cause) = await_verdict(plugins, &mut *self.terminal)?.into_result() {
            warn(&mut *self.terminal, format!("A callback plugin failed in v2_{method}: {cause}"));
        }
        Ok(())
    }
}

impl Reporter for Callbacks {
    fn report(&mut self, event: &Event, moment: Instant) {
        let is_ours = matches!(event, Event::Note { .. } | Event::Warning(_) | Event::Error(_));
        if is_ours || !self.replaces_terminal || self.plugins.is_none() {
            self.terminal.report(event, moment);
        }
        if self.plugins.is_none() || self.job_ends.hold(event) {
            return;
        }
        let mut due = self.job_ends.release(event).map(job_end).into_iter().chain(calls(event));
        if let Err(cause) = due.try_for_each(|call| self.tell(call)) {
            self.plugins = None;
            let message = format!("The callback plugins get no more events: {cause}");
            warn(&mut *self.terminal, message);
        }
    }

    fn flush(&mut self) {
        self.terminal.flush();
    }

    fn finish(&mut self) {
        self.plugins = None;
        self.terminal.finish();
    }

    fn wants_output(&self) -> bool {
        self.terminal.wants_output()
    }
}

/// One method of a plugin, without its `v2_`.
struct Call {
    method: &'static str,
    /// Its arguments, each under its kind: see `Audience` in `callbacks.py`.
    subjects: Map,
    options: Map,
}

fn call(method: &'static str, subjects: Map) -> Call {
    Call { method, subjects, options: Map::default() }
}

fn calls(event: &Event) -> Vec<Call> {
    vec![match event {
        Event::PlaybookStarted { path, .. } => {
            call("playbook_on_start", map! { "playbook" => path.as_path() })
        }
        Event::Prompting { name, options } => Call {
            options: prompt(name, options),
            ..call("playbook_on_vars_prompt", Map::default())
        },
        Event::PlayStarted(label) => call("playbook_on_play_start", map! { "play" => play(label) }),
        Event::NoHostsMatched => call("playbook_on_no_hosts_matched", Map::default()),
        Event::NoHostsRemaining => call("playbook_on_no_hosts_remaining", Map::default()),
        Event::TaskStarted(label) if label.origin == Origin::Handlers => {
            call("playbook_on_handler_task_start", map! { "task" => task(label) })
        }
        Event::TaskStarted(label) => {
            let start = call("playbook_on_task_start", map! { "task" => task(label) });
            Call { options: map! { "is_conditional" => false }, ..start }
        }
        Event::HostStarted(site) if site.task.kind != TaskKind::Meta => {
            call("runner_on_start", map! { "host" => &site.host, "task" => task(&site.task) })
        }
        Event::ItemFinished(report) | Event::HostFinished(report) => return finished(report),
        Event::Retrying { site, retries_left, result } => {
            call("runner_retry", map! { "result" => on_host(site, retried(result, *retries_left)) })
        }
        Event::Job { site, id, news: JobNews::StillRunning { .. } } => {
            call("runner_on_async_poll", map! { "result" => on_host(site, polled(id)) })
        }
        Event::Notified { handler, host } => {
            call("playbook_on_notify", map! { "handler" => handler, "host" => host })
        }
        Event::Included { task: label, name, hosts, item } => {
            let hosts: Value = hosts.iter().collect();
            let file = map! { "name" => name.as_str(), "task" => task(label), "hosts" => hosts, "item" => item.clone() };
            call("playbook_on_include", map! { "included" => file })
        }
        Event::Recap(recap) => call("playbook_on_stats", map! { "stats" => stats(recap) }),
        _ => return Vec::new(),
    }]
}

fn job_end(JobEnd { callback, site, id, mut result, .. }: JobEnd) -> Call {
    result.entry("ansible_job_id".into()).or_insert(id.as_str().into());
    call(callback, map! { "result" => on_host(&site, result) })
}

fn finished(report: &Report) -> Vec<Call> {
    let Some(method) = report.callback() else { return Vec::new() };
    let mut last = call(method, map! { "result" => result(report) });
    if let (Status::Failed(consequence), Part::Whole | Part::Summary) =
        (report.status, &report.part)
    {
        last.options = map! { "ignore_errors" => consequence == Consequence::Ignored };
    }
    let diff = || call("on_file_diff", map! { "result" => result(report) });
    report.announces_diff().then(diff).into_iter().chain([last]).collect()
}

fn play(label: &PlayLabel) -> Map {
    map! {
        "name" => label.name.as_str(),
        "hosts" => vec![Value::from(label.pattern.as_str())],
        "check_mode" => label.check_mode,
        "strategy" => if label.in_lockstep { "linear" } else { "free" },
        "path" => place(&label.span),
    }
}

fn task(label: &TaskLabel) -> Map {
    map! {
        "id" => label.id,
        "name" => label.name.as_str(),
        "action" => &label.action,
        "check_mode" => label.check_mode,
        "path" => place(&label.span),
    }
}

fn result(report: &Report) -> Map {
    let mut result = Arc::unwrap_or_clone(report.result.clone());
    result.extend(report.annotations());
    let mut described = on_host(&report.site, result);
    described.extend(map! {
        "delegate" => report.delegate.as_ref(),
        "loop" => (!matches!(report.part, Part::Whole)).then_some("items"),
    });
    described
}

fn on_host(site: &Site, result: Map) -> Map {
    map! { "host" => &site.host, "task" => task(&site.task), "result" => result }
}

fn stats(recap: &Recap) -> Map {
    let hosts = recap.hosts.iter().map(|(host, tally)| {
        let counters = map! {
            "ok" => tally.ok, "changed" => tally.changed, "dark" => tally.unreachable,
            "failures" => tally.failed, "skipped" => tally.skipped, "rescued" => tally.rescued,
            "ignored" => tally.ignored,
        };
        (host.into(), counters.into())
    });
    map! { "hosts" => hosts.collect::<Map>(), "custom" => recap.custom.clone() }
}
