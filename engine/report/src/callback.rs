//! Events in the shape that Ansible's callbacks expect, for ansible-runner and for plugins alike.

use std::collections::HashMap;

use dsl::map;
use dsl::value::{Map, Text, Value};
use engine_core::events::{Event, JobNews, Site};

/// The end of each host's job, held back until the result comes that its callback carries.
#[derive(Default)]
pub struct JobEnds(HashMap<Text, (String, JobNews)>);

pub struct JobEnd {
    pub callback: &'static str,
    pub site: Site,
    pub id: String,
    pub news: JobNews,
    pub result: Map,
}

impl JobEnds {
    /// Whether this event is a job's end, and is now held.
    pub fn hold(&mut self, event: &Event) -> bool {
        let Event::Job { site, id, news: news @ (JobNews::Succeeded | JobNews::Failed) } = event
        else {
            return false;
        };
        self.0.insert(site.host.clone(), (id.clone(), news.clone()));
        true
    }

    /// The end that is due just before this event.
    pub fn release(&mut self, event: &Event) -> Option<JobEnd> {
        let (site, result) = match event {
            Event::ItemFinished(report) | Event::HostFinished(report) => {
                (&report.site, &report.result)
            }
            Event::Retrying { site, result, .. } => (site, result),
            _ => return None,
        };
        let (id, news) = self.0.remove(&site.host)?;
        let callback = match news {
            JobNews::Succeeded => "runner_on_async_ok",
            _ => "runner_on_async_failed",
        };
        Some(JobEnd { callback, site: site.clone(), id, news, result: plain(result) })
    }
}

/// A result without the keys that its event's kind already tells.
pub fn plain(result: &Map) -> Map {
    let mut result = result.clone();
    result.retain(|key, _| !matches!(key.as_str(), Some("failed" | "skipped")));
    result
}

/// The result of a try that is to be repeated.
pub fn retried(result: &Map, retries_left: u64) -> Map {
    let mut result = plain(result);
    if let Some(attempts) = result.get("attempts").and_then(Value::as_int) {
        result.insert("retries".into(), attempts.saturating_add(retries_left.into()).into());
    }
    result
}

/// The result of a poll that found the job still running.
pub fn polled(id: &str) -> Map {
    map! { "started" => true, "finished" => false, "ansible_job_id" => id, "changed" => false }
}

/// The arguments with which a `vars_prompt` is announced.
pub fn prompt(name: &Text, options: &Value) -> Map {
    let mut fields = map! {
        "varname" => name, "prompt" => name, "private" => true, "confirm" => false,
        "encrypt" => Value::Null, "salt_size" => Value::Null, "salt" => Value::Null,
        "default" => Value::Null, "unsafe" => Value::Null,
    };
    for (key, value) in &mut fields {
        if let Some(given) = key.as_str().and_then(|key| options.get(key)) {
            *value = given.clone();
        }
    }
    fields
}
