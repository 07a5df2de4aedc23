//! The methods of a callback plugin that each event calls, and their arguments.

use std::sync::Arc;

use dsl::map;
use dsl::model::Origin;
use dsl::secrets::mask_value;
use dsl::value::{Map, Value};
use engine_core::events::{
    Consequence, Event, JobNews, Part, PlayLabel, Recap, Report, Site, Status, TaskKind, TaskLabel,
    place,
};
use plugins::Catalog;

use super::callback::{JobEnd, polled, prompt, retried};

/// One method of a plugin, without its `v2_`.
pub(super) struct Call {
    pub method: &'static str,
    /// Its arguments, each under its kind: see `Audience` in `callbacks.py`.
    pub subjects: Map,
    pub options: Map,
}

fn call(method: &'static str, subjects: Map) -> Call {
    Call { method, subjects, options: Map::default() }
}

/// Describes what the methods are told of.
pub(super) struct Subjects<'a>(pub &'a Catalog);

impl Subjects<'_> {
    pub fn calls(&self, event: &Event) -> Vec<Call> {
        vec![match event {
            Event::PlaybookStarted { path, .. } => {
                call("playbook_on_start", map! { "playbook" => path.as_path() })
            }
            Event::Prompting { name, options } => Call {
                options: prompt(name, options),
                ..call("playbook_on_vars_prompt", Map::default())
            },
            Event::PlayStarted(label) => {
                call("playbook_on_play_start", map! { "play" => play(label) })
            }
            Event::NoHostsMatched => call("playbook_on_no_hosts_matched", Map::default()),
            Event::NoHostsRemaining => call("playbook_on_no_hosts_remaining", Map::default()),
            Event::TaskStarted(label) if label.origin == Origin::Handlers => {
                call("playbook_on_handler_task_start", map! { "task" => self.task(label) })
            }
            Event::TaskStarted(label) => {
                let start = call("playbook_on_task_start", map! { "task" => self.task(label) });
                Call { options: map! { "is_conditional" => false }, ..start }
            }
            Event::HostStarted(site) if site.task.kind != TaskKind::Meta => call(
                "runner_on_start",
                map! { "host" => &site.host, "task" => self.task(&site.task) },
            ),
            Event::ItemFinished(report) | Event::HostFinished(report) => {
                return self.finished(report);
            }
            Event::Retrying { site, retries_left, result } => call(
                "runner_retry",
                map! { "result" => self.on_host(site, retried(result, *retries_left)) },
            ),
            Event::Job { site, id, news: JobNews::StillRunning { .. } } => {
                call("runner_on_async_poll", map! { "result" => self.on_host(site, polled(id)) })
            }
            Event::Notified { handler, host } => {
                call("playbook_on_notify", map! { "handler" => handler, "host" => host })
            }
            Event::Included { task: label, name, hosts, item } => {
                let hosts: Value = hosts.iter().collect();
                let file = map! { "name" => name.as_str(), "task" => self.task(label), "hosts" => hosts, "item" => item.clone() };
                call("playbook_on_include", map! { "included" => file })
            }
            Event::Recap(recap) => call("playbook_on_stats", map! { "stats" => stats(recap) }),
            _ => return Vec::new(),
        }]
    }

    pub fn job_end(&self, JobEnd { callback, site, id, mut result, .. }: JobEnd) -> Call {
        result.entry("ansible_job_id".into()).or_insert(id.as_str().into());
        call(callback, map! { "result" => self.on_host(&site, result) })
    }

    fn finished(&self, report: &Report) -> Vec<Call> {
        let Some(method) = report.callback() else { return Vec::new() };
        let mut last = call(method, map! { "result" => self.result(report) });
        if let (Status::Failed(consequence), Part::Whole | Part::Summary) =
            (report.status, &report.part)
        {
            last.options = map! { "ignore_errors" => consequence == Consequence::Ignored };
        }
        let diff = || call("on_file_diff", map! { "result" => self.result(report) });
        report.announces_diff().then(diff).into_iter().chain([last]).collect()
    }

    fn task(&self, label: &TaskLabel) -> Map {
        let mut attributes = label.attributes();
        attributes.insert("check_mode".into(), label.check_mode.into());
        // A vault value stays shut.
        attributes
            .values_mut()
            .filter(|it| it.needs_rendering())
            .for_each(|it| *it = mask_value(it));
        let role = label.written.scope.role.as_ref().map(|role| {
map! { "name" => &role.name, "path" => role.path.as_path(), "collection" => role.collection.clone() }
});
        let route =
            self.0.route(&label.action, &label.collections).map(|route| route.resolved_action());
        map! {
            "id" => label.id,
            "node" => format!("{:?}", label.node),
            "title" => label.name.as_str(),
            "path" => place(&label.span),
            "resolved_action" => route.unwrap_or_else(|_| label.action.to_string()),
            "is_handler" => label.origin == Origin::Handlers,
            "role" => role,
            "attributes" => attributes,
        }
    }

    fn result(&self, report: &Report) -> Map {
        let mut result = Arc::unwrap_or_clone(report.result.clone());
        if let (Part::Summary, Some(Value::List(items))) = (&report.part, result.get_mut("results"))
        {
            Arc::make_mut(items).iter_mut().for_each(drop_false_flags);
        }
        result.extend(report.annotations());
        let mut described = self.on_host(&report.site, result);
        described.extend(map! {
        "delegate" => report.delegate.as_ref(),
            "ignore_errors" => (report.status == Status::Failed(Consequence::Ignored)).then_some(true),
        "loop" => (!matches!(report.part, Part::Whole)).then_some("items"),
    });
        described
    }

    fn on_host(&self, site: &Site, result: Map) -> Map {
        map! { "host" => &site.host, "task" => self.task(&site.task), "result" => result }
    }
}

fn drop_false_flags(item: &mut Value) {
    if let Value::Map(item) = item {
        let is_flag = |key: &Value| matches!(key.as_str(), Some("failed" | "skipped"));
        Arc::make_mut(item).retain(|key, value| !is_flag(key) || value.is_truthy());
    }
}

fn play(label: &PlayLabel) -> Map {
    let attributes = map! {
        "name" => label.name.as_str(),
        "hosts" => vec![Value::from(label.pattern.as_str())],
        "check_mode" => label.check_mode,
        "strategy" => if label.in_lockstep { "linear" } else { "free" },
        "tags" => Value::from_iter(&label.tags),
    };
    map! {
        "number" => label.number,
        "title" => label.name.as_str(),
        "path" => place(&label.span),
        "scene" => label.scene.clone(),
        "attributes" => attributes,
    }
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
