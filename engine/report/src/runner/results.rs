//! The fields of the job events that carry results.

use dsl::map;
use dsl::value::Map;
use engine_core::Property;
use engine_core::events::{Consequence, Part, Recap, Report, Status, Tally};
use jiff::Timestamp;

use super::iso_time;
use crate::callback::plain;

/// The kind of a report's event and its fields, if it has an event.
pub(super) fn describe(
    report: &Report,
    started: Option<Timestamp>,
    now: Timestamp,
) -> Option<(&'static str, Map)> {
    let (task, kind) = (&report.site.task, report.callback()?);
    if matches!(report.part, Part::Item(_)) {
        return Some((kind, map! { "res" => annotated(report) }));
    }
    let mut fields = timing(started, now);
    fields.insert("remote_addr".into(), (&report.site.host).into());
    if report.status != Status::Skipped {
        fields.insert("res".into(), annotated(report).into());
    }
    if !matches!(report.status, Status::Unreachable(_)) {
        fields.insert("event_loop".into(), task.loop_lookup.as_ref().into());
    }
    if let Status::Failed(consequence) = report.status {
        let is_ignored = consequence == Consequence::Ignored;
        fields.insert("ignore_errors".into(), is_ignored.then_some(true).into());
    }
    Some((kind, fields))
}

fn timing(started: Option<Timestamp>, now: Timestamp) -> Map {
    map! {
        "start" => started.map(iso_time),
        "end" => started.map(|_| iso_time(now)),
        "duration" => started.map(|started| now.duration_since(started).as_secs_f64()),
    }
}

fn annotated(report: &Report) -> Map {
    let mut result = plain(&report.result);
    if report.is_concealed {
        result.retain(|key, _| key.as_str() == Some("censored"));
        return result;
    }
    if report.site.task.has(Property::GathersFacts) {
        drop_environment(&mut result);
    }
    result.extend(report.annotations());
    result
}

/// AWX puts credentials into the environment, and stores every event.
fn drop_environment(result: &mut Map) {
    if let Some(facts) = result.get_mut("ansible_facts")
        && let Some(mut kept) = facts.as_map().cloned()
    {
        kept.shift_remove("ansible_env");
        *facts = kept.into();
    }
}

pub(super) fn stats(recap: &Recap) -> Map {
    let by_host = |count: fn(&Tally) -> u64| -> Map {
        let counted = recap.hosts.iter().filter(|(_, tally)| count(tally) > 0);
        counted.map(|(host, tally)| (host.into(), count(tally).into())).collect()
    };
    let artifacts = recap.custom.get("_run").cloned();
    map! {
        "changed" => by_host(|tally| tally.changed),
        "dark" => by_host(|tally| tally.unreachable),
        "failures" => by_host(|tally| tally.failed),
        "ignored" => by_host(|tally| tally.ignored),
        "ok" => by_host(|tally| tally.ok),
        "processed" => by_host(|_| 1),
        "rescued" => by_host(|tally| tally.rescued),
        "skipped" => by_host(|tally| tally.skipped),
        "artifact_data" => artifacts.unwrap_or_else(|| Map::default().into()),
    }
}
