//! `--events`: one line of JSON for each event. `docs/reports.md` describes the format.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::Instant;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::model::Origin;
use dsl::value::{Map, Text, Value};
use engine_core::Property;
use engine_core::events::{
    Consequence, Event, JobNews, Part, Recap, Report, Reporter, Site, Status, Tally, TaskLabel,
};
use serde_json::{Value as Json, json};
use wire::output::Stream;

use super::{Loss, open, settle};
use crate::dump::Dump;
use crate::labels::conceal;
use crate::units::Clock;
use crate::{diff, forecast, strict};

/// It goes up when a field changes its meaning or goes away, and not when one is added.
const VERSION: u32 = 1;

pub(crate) struct EventLog {
    path: PathBuf,
    /// Gone after the first failure.
    file: Option<BufWriter<File>>,
    clock: Clock,
    dump: Dump,
    loss: Loss,
    /// For each host, the start of a character that the last piece of each stream has split.
    split: HashMap<Text, [Vec<u8>; 2]>,
    /// Whether a `set_stats` task has been hidden.
    has_secret_stats: bool,
}

impl EventLog {
    pub fn create(path: PathBuf, dump: Dump, loss: Loss) -> Result<Self> {
        let (file, clock) = (Some(BufWriter::new(open(&path)?)), Clock::default());
        Ok(Self { path, file, clock, dump, loss, split: HashMap::new(), has_secret_stats: false })
    }

    fn log(&mut self, event: &Event, moment: Instant) {
        let Some((name, fields)) = describe(event, &self.dump) else { return };
        let time = self.clock.at(moment);
        let head = json!({ "version": VERSION, "time": format!("{time:.6}"), "event": name });
        let line = pycompat::json::to_string(&strict(&joined(head, fields)));
        self.write(|file| writeln!(file, "{line}"));
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Some(Err(error)) = self.file.as_mut().map(write) {
            self.file = None;
            let _ = writeln!(io::stderr(), "[ERROR]: {}", self.loss.note(&self.path, &error));
        }
    }

    fn whole_characters(&mut self, site: &Site, stream: Stream, piece: &[u8]) -> Event {
        let split = &mut self.split.entry(site.host.clone()).or_default()[stream as usize];
        let mut bytes = [split, piece].concat();
        let rest = bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        *split = bytes.split_off(bytes.len() - rest);
        Event::Output { site: site.clone(), stream, bytes }
    }
}

impl Reporter for EventLog {
    fn report(&mut self, event: &Event, moment: Instant) {
        if let Event::HostFinished(Report { site, is_concealed, .. }) = event {
            self.split.remove(&site.host);
            self.has_secret_stats |=
                site.task.has(Property::SetsStats) && (site.task.is_labelled || *is_concealed);
        }
        let changed = match event {
            Event::Output { site, stream, bytes } => {
                Some(self.whole_characters(site, *stream, bytes))
            }
            Event::Recap(recap) if self.has_secret_stats => {
                Some(Event::Recap(Recap { custom: Map::default(), ..recap.clone() }))
            }
            other => conceal(other, &self.dump),
        };
        self.log(changed.as_ref().unwrap_or(event), moment);
    }

    fn flush(&mut self) {
        self.write(BufWriter::flush);
    }

    fn finish(&mut self) {
        self.write(|file| file.flush().and_then(|()| settle(file.get_ref())));
    }
}

fn joined(mut first: Json, second: Json) -> Json {
    if let (Some(fields), Json::Object(more)) = (first.as_object_mut(), second) {
        fields.extend(more);
    }
    first
}

fn describe(event: &Event, dump: &Dump) -> Option<(&'static str, Json)> {
    Some(match event {
        Event::PlaybookStarted { path, plays, .. } => {
            ("playbook_started", json!({ "path": path.to_string_lossy(), "plays": plays }))
        }
        Event::PlayStarted(play) => (
            "play_started",
            json!({ "name": play.name, "pattern": play.pattern, "hosts": play.hosts }),
        ),
        Event::NoHostsMatched => ("no_hosts_matched", json!({})),
        Event::NoHostsRemaining => ("no_hosts_remaining", json!({})),
        Event::TaskStarted(label) => ("task_started", task(label)),
        Event::HostStarted(site) => ("host_started", at(site, json!({}))),
        Event::ItemFinished(report) => ("item_finished", outcome(report, dump)),
        Event::HostFinished(report) => ("host_finished", outcome(report, dump)),
        Event::Retrying { site, retries_left, result: last } => {
            ("retrying", at(site, json!({ "retries_left": retries_left, "result": result(last) })))
        }
        Event::Job { site, id, news } => ("job", at(site, joined(json!({ "id": id }), job(news)))),
        Event::Output { site, stream, bytes } => {
            let stream = if *stream == Stream::Stdout { "stdout" } else { "stderr" };
            let text = String::from_utf8_lossy(bytes);
            ("output", at(site, json!({ "stream": stream, "text": text })))
        }
        Event::Included { task, name, hosts, .. } => {
            let hosts: Json = hosts.iter().map(|host| host.as_str()).collect();
            ("included", json!({ "task": task.id, "name": name, "hosts": hosts }))
        }
        Event::Notified { handler, host } => {
            ("notified", json!({ "handler": handler.as_str(), "host": host.as_str() }))
        }
        Event::Queued { host, behind } => {
            ("queued", json!({ "host": host.as_str(), "behind": behind }))
        }
        Event::Note { verbosity: 0, text } => ("note", json!({ "message": text })),
        Event::Warning(warning) => ("warning", diagnostic(warning)),
        Event::Error(error) => ("error", diagnostic(error)),
        Event::Recap(totals) => ("recap", recap(totals)),
        Event::Forecast(it) => ("forecast", forecast::to_json(it, dump.context_lines)),
        _ => return None,
    })
}

fn task(task: &TaskLabel) -> Json {
    json!({
        "task": task.id,
        "name": task.name,
        "action": task.action.as_str(),
        "role": task.role.as_deref(),
        "handler": task.origin == Origin::Handlers,
        "check_mode": task.check_mode,
        "source": task.span.to_string(),
    })
}

fn at(site: &Site, fields: Json) -> Json {
    joined(json!({ "task": site.task.id, "host": site.host.as_str() }), fields)
}

fn outcome(report: &Report, dump: &Dump) -> Json {
    let (status, consequence) = match report.status {
        Status::Ok => ("ok", None),
        Status::Changed => ("changed", None),
        Status::Skipped => ("skipped", None),
        Status::Failed(consequence) => ("failed", Some(consequence)),
        Status::Unreachable(consequence) => ("unreachable", Some(consequence)),
    };
    let mut fields = json!({
        "status": status,
        "ignored": consequence == Some(Consequence::Ignored),
        "delegate": report.delegate.as_deref(),
        "diff": diff::of(report, dump.context_lines),
        "result": result(&report.result),
    });
    if let Part::Item(label) = &report.part {
        fields["item"] = label.to_json();
    }
    if let Some(trial) = &report.trial {
        let verdict = trial.standing.word().replace(' ', "_");
        let reason = Some(&trial.reason).filter(|reason| !reason.is_empty());
        fields["rehearsal"] =
            json!({ "verdict": verdict, "reason": reason, "uncertain": trial.is_uncertain });
    }
    at(&report.site, fields)
}

/// Without the task's arguments and the files' contents, which the screen does not show either,
/// and without a loop's items, which have had their own events.
fn result(result: &Map) -> Json {
    let mut result = result.clone();
    result.retain(|key, value| match key.as_str() {
        Some("invocation" | "diff") => false,
        Some("results") => !value.as_list().unwrap_or_default().iter().any(is_item),
        _ => true,
    });
    Value::map_to_json(&result).into()
}

fn is_item(result: &Value) -> bool {
    result.get("ansible_loop_var").is_some()
}

fn job(news: &JobNews) -> Json {
    match news {
        JobNews::Started { limit } => {
            json!({ "state": "started", "limit": limit.map(|it| it.as_secs()) })
        }
        JobNews::StillRunning { last_line } => {
            json!({ "state": "running", "last_line": last_line })
        }
        JobNews::Succeeded => json!({ "state": "succeeded" }),
        JobNews::Failed => json!({ "state": "failed" }),
    }
}

fn diagnostic(diagnostic: &Diagnostic) -> Json {
    let source = diagnostic.span.as_ref().map(ToString::to_string);
    json!({ "message": diagnostic.message, "source": source })
}

fn recap(recap: &Recap) -> Json {
    let counts = |tally: &Tally| Json::from_iter(tally.counts());
    let hosts: Json = recap.hosts.iter().map(|(host, it)| (host.as_str(), counts(it))).collect();
    json!({ "hosts": hosts, "stats": Value::map_to_json(&recap.custom) })
}
