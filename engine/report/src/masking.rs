//! Events without the secrets that the run has met.
//!
//! What a playbook or a host has said is masked, and not the finished line. So a vault that holds
//! `1` or `ok` leaves the recap whole, and JSON's escapes hide no secret from the mask.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dsl::secrets::{self, mask_value};
use dsl::value::{Map, Text, Value};
use engine_core::events::{Event, JobNews, Part, Report, Reporter, Site, TaskLabel};
use pycompat::codec;
use wire::output::Stream;

/// A command's output waits for the end of its line, up to this length.
const MAX_LINE: usize = 64 << 10;
/// Reporters and other programs read these as numbers.
const COUNTS: [&str; 3] = ["rc", "attempts", "retries"];

/// Stands before a reporter that must see no secret.
pub(super) struct Masked {
    inner: Box<dyn Reporter>,
    /// For each host, the line of each stream that has not ended. A secret may be cut in two there.
    unfinished: HashMap<Text, [Vec<u8>; 2]>,
}

impl Masked {
    pub fn over(inner: Box<dyn Reporter>) -> Box<dyn Reporter> {
        Box::new(Self { inner, unfinished: HashMap::new() })
    }

    fn pass_on(&mut self, event: &Event, moment: Instant) {
        self.inner.report(&masked(event), moment);
    }

    fn whole_lines(&mut self, site: &Site, stream: Stream, piece: &[u8]) -> Vec<u8> {
        let line = &mut self.unfinished.entry(site.host.clone()).or_default()[stream as usize];
        line.extend(piece);
        let end = line.iter().rposition(|byte| b"\r\n".contains(byte)).map_or(0, |last| last + 1);
        line.drain(..if line.len() > MAX_LINE { line.len() } else { end }).collect()
    }

    fn end_lines(&mut self, site: &Site, moment: Instant) {
        let lines = self.unfinished.remove(&site.host).unwrap_or_default();
        for (bytes, stream) in lines.into_iter().zip([Stream::Stdout, Stream::Stderr]) {
            if !bytes.is_empty() {
                self.pass_on(&Event::Output { site: site.clone(), stream, bytes }, moment);
            }
        }
    }
}

impl Reporter for Masked {
    fn report(&mut self, event: &Event, moment: Instant) {
        match event {
            Event::Output { site, stream, bytes } if secrets::exist() => {
                let bytes = self.whole_lines(site, *stream, bytes);
                if !bytes.is_empty() {
                    self.pass_on(
                        &Event::Output { site: site.clone(), stream: *stream, bytes },
                        moment,
                    );
                }
                return;
            }
            Event::Retrying { site, .. }
            | Event::ItemFinished(Report { site, .. })
            | Event::HostFinished(Report { site, .. }) => self.end_lines(site, moment),
            _ => {}
        }
        self.pass_on(event, moment);
    }

    fn flush(&mut self) {
        self.inner.flush();
    }

    fn finish(&mut self) {
        self.inner.finish();
    }

    fn wants_output(&self) -> bool {
        self.inner.wants_output()
    }

    fn pace(&self) -> Option<Duration> {
        self.inner.pace()
    }
}

/// The names of hosts stay, since reporters tell hosts apart by them.
pub(super) fn masked(event: &Event) -> Cow<'_, Event> {
    if !secrets::exist() {
        return Cow::Borrowed(event);
    }
    let mut event = event.clone();
    match &mut event {
        Event::Prompting { options, .. } => *options = mask_entries(options),
        Event::PlayStarted(play) => {
            [&mut play.name, &mut play.pattern].into_iter().for_each(mask_text)
        }
        Event::TaskStarted(task) | Event::HostStarted(Site { task, .. }) => mask_label(task),
        Event::ItemFinished(report) | Event::HostFinished(report) => mask_report(report),
        Event::Retrying { site, result, .. } => {
            mask_label(&mut site.task);
            *result = mask_result(result).into();
        }
        Event::Job { site, news, .. } => {
            mask_label(&mut site.task);
            if let JobNews::StillRunning { last_line } = news {
                mask_text(last_line);
            }
        }
        Event::Output { bytes, .. } => {
            *bytes = codec::to_bytes(&secrets::mask(&codec::from_bytes(bytes))).into()
        }
        Event::Included { task, name, item, .. } => {
            mask_label(task);
            mask_text(name);
            *item = item.as_ref().map(mask_value);
        }
        Event::Notified { handler, .. } => *handler = secrets::mask(handler).as_ref().into(),
        Event::Note { text, .. } => mask_text(text),
        Event::Warning(remark) | Event::Error(remark) => *remark = remark.masked(),
        Event::Recap(recap) => {
            recap.custom.values_mut().for_each(|stats| *stats = mask_value(stats))
        }
        Event::Forecast(forecast) => super::forecast::mask(Arc::make_mut(forecast)),
        Event::PlaybookStarted { .. }
        | Event::NoHostsMatched
        | Event::NoHostsRemaining
        | Event::Queued { .. } => {}
    }
    Cow::Owned(event)
}

fn mask_text(text: &mut String) {
    if let Cow::Owned(masked) = secrets::mask(text) {
        *text = masked;
    }
}

fn mask_label(label: &mut Arc<TaskLabel>) {
    if let Cow::Owned(name) = secrets::mask(&label.name) {
        Arc::make_mut(label).name = name;
    }
}

fn mask_report(report: &mut Report) {
    mask_label(&mut report.site.task);
    report.result = mask_result(&report.result).into();
    report.delegate = report.delegate.as_ref().map(|name| secrets::mask(name).as_ref().into());
    report.cause = report.cause.as_ref().map(|cause| cause.masked());
    report.trial.iter_mut().for_each(|trial| mask_text(&mut trial.reason));
    if let Part::Item(label) = &mut report.part {
        *label = mask_value(label);
    }
}

/// The keys of a result, of its diffs and of its items are the module's words, and stay.
fn mask_result(result: &Map) -> Map {
    let entry = |(key, value): (&Value, &Value)| {
        let value = match key.as_str().unwrap_or_default() {
            key if COUNTS.contains(&key) && value.is_number() => value.clone(),
            "diff" | "results" => mask_entries(value),
            _ => mask_value(value),
        };
        (key.clone(), value)
    };
    let mut masked = result.iter().map(entry).collect();
    secrets::split_again(result, &mut masked);
    masked
}

fn mask_entries(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(mask_entries).collect(),
        Value::Map(entries) => mask_result(entries).into(),
        other => mask_value(other),
    }
}
