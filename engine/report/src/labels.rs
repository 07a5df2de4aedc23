//! A loop's `label` keeps its items off the screen, and so they stay out of what records a run.

use std::sync::Arc;

use dsl::value::{Map, Value};
use engine_core::events::{Event, Part, Report, Status};

use super::dump::Dump;

/// The keys that say how an item fared, and hold nothing of the item.
const VERDICT: [&str; 7] =
    ["changed", "failed", "skipped", "unreachable", "finished", "rc", "attempts"];
/// What `jobs` and the timeline know a job by, and what `no_log` leaves of a result.
const NEUTRAL: [&str; 2] = ["ansible_job_id", "censored"];

/// The event as it may be recorded, if that is less than all of it. `screen` knows what is shown.
pub(super) fn conceal(event: &Event, screen: &Dump) -> Option<Event> {
    Some(match event {
        Event::ItemFinished(report) if report.site.task.is_labelled => {
            Event::ItemFinished(Report { result: item(report, screen).into(), ..report.clone() })
        }
        // Each item has had an event of its own.
        Event::HostFinished(report @ Report { part: Part::Summary, .. })
            if report.site.task.is_labelled =>
        {
            let mut summary = report.clone();
            Arc::make_mut(&mut summary.result).shift_remove("results");
            Event::HostFinished(summary)
        }
        Event::Retrying { site, retries_left, result } if site.task.is_labelled => {
            let (site, result) = (site.clone(), Arc::new(verdict(result)));
            Event::Retrying { site, retries_left: *retries_left, result }
        }
        _ => return None,
    })
}

/// Any key may repeat the item, as `cmd` does. So a result stays only where the screen shows it.
fn item(report: &Report, screen: &Dump) -> Map {
    let (whole, mut kept) = (&report.result, verdict(&report.result));
    let has_failed = matches!(report.status, Status::Failed(_) | Status::Unreachable(_));
    if has_failed || screen.is_wanted(report) {
        kept.extend(screen.shown(report));
        kept.shift_remove("ansible_loop");
        whole.get("ansible_loop_var").and_then(|name| kept.shift_remove(name));
    }
    let diff =
        whole.get("diff").filter(|_| super::diff::of(report, screen.context_lines).is_some());
    kept.extend(diff.map(|diff| ("diff".into(), diff.clone())));
    kept
}

fn verdict(result: &Map) -> Map {
    let numbers = VERDICT.map(|key| (key, result.get(key).filter(|it| it.as_int().is_some())));
    let neutral = NEUTRAL.map(|key| (key, result.get(key)));
    let entries = numbers.into_iter().chain(neutral);
    entries.filter_map(|(key, value)| Some((Value::from(key), value?.clone()))).collect()
}
