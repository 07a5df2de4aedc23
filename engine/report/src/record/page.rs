//! `--report`: one HTML page that needs no script and no other file.

use std::time::Duration;

use engine_core::events::{Consequence, Status, Tally};
use indexmap::IndexMap;
use itertools::Itertools;

use super::escape;
use super::history::{History, Job, Step};
use crate::forecast::Part;
use crate::units::{counted, duration};

/// Bounds that keep the page of a large fleet quick to open. What is left out is counted.
const MAX_LANES: usize = 100;
const MAX_BARS: usize = 30_000;
const MAX_CARDS: usize = 200;
const SLOWEST_TASKS: usize = 15;

pub(super) fn render(history: &History) -> String {
    let name = escape(&history.playbooks.join(", "));
    let name = if name.is_empty() { "Ad hoc command" } else { &name };
    let sections = [
        failures(history),
        forecasts(history),
        verdicts(history),
        timeline(history),
        changes(history),
        slowest(history),
        recap(history),
    ];
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{name}</title>\n\
         <style>\n{}</style>\n<h1>{name} {}</h1>\n<p class=\"quiet\">{}</p>\n{}</html>\n",
        include_str!("page.css"),
        verdict(history),
        figures(history),
        sections.concat(),
    )
}

fn verdict(history: &History) -> String {
    let failed = history.recap.iter().filter(|(_, it)| it.failed + it.unreachable > 0).count();
    let is_fatal = |step: &Step| matches!(class(step.status), "failed" | "unreachable");
    let (class, text) = match failed {
        1.. => ("failed", format!("{} failed", counted(failed, "host"))),
        0 if !history.errors.is_empty() => ("failed", "stopped".into()),
        0 if history.recap.is_empty() && history.steps.iter().any(is_fatal) => {
            ("failed", "failed".into())
        }
        0 => ("ok", "no host failed".into()),
    };
    format!("<span class=\"badge {class}\">{text}</span>")
}

fn figures(history: &History) -> String {
    let changes = history.steps.iter().filter(|step| step.status == Status::Changed).count();
    let parts = [
        history.clock.began.strftime("%F %T UTC").to_string(),
        duration(history.length),
        counted(history.hosts().len(), "host"),
        counted(history.rounds().len(), "task"),
        counted(changes, "change"),
    ];
    parts.join(" · ")
}

fn class(status: Status) -> &'static str {
    match status {
        Status::Ok => "ok",
        Status::Changed => "changed",
        Status::Skipped => "skipped",
        Status::Failed(Consequence::Fatal) => "failed",
        Status::Unreachable(Consequence::Fatal) => "unreachable",
        Status::Failed(_) | Status::Unreachable(_) => "ignored",
    }
}

fn section(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("<h2>{title}</h2>\n{body}") }
}

fn left_out(total: usize, shown: usize, noun: &str) -> String {
    match total.saturating_sub(shown) {
        0 => String::new(),
        more => format!("<p class=\"quiet\">And {} not shown.</p>\n", counted(more, noun)),
    }
}

/// One card for the hosts on which a task gave the same text.
fn cards<'a>(
    steps: impl Iterator<Item = &'a Step>,
    text: fn(&Step) -> &str,
    body: fn(&Step) -> String,
) -> String {
    let mut groups: IndexMap<_, (&Step, Vec<&str>)> = IndexMap::new();
    for step in steps.filter(|step| !text(step).is_empty()) {
        let key = (step.site.task.id, class(step.status), text(step));
        groups.entry(key).or_insert((step, Vec::new())).1.push(&step.site.host);
    }
    let card = |(step, hosts): &(&Step, Vec<&str>)| {
        let (class, task) = (class(step.status), &step.site.task);
        format!(
            "<article class=\"{class}\"><h3><span class=\"badge\">{class}</span> {}</h3>\n\
             <p>{} <span class=\"quiet\">{}</span></p>\n{}</article>\n",
            escape(&task.name),
            escape(&hosts.iter().sorted().join(", ")),
            escape(&task.span.to_string()),
            body(step),
        )
    };
    let shown: String = groups.values().take(MAX_CARDS).map(card).collect();
    shown + &left_out(groups.len(), MAX_CARDS, "other")
}

fn failures(history: &History) -> String {
    let error =
        |error: &String| format!("<article class=\"failed\"><p>{}</p></article>\n", escape(error));
    let steps = history.steps.iter().sorted_by_key(|step| class(step.status) == "ignored");
    let body = |step: &Step| {
        let (message, result) = (escape(&step.message), escape(&step.failures));
        format!("<details><summary>{message}</summary><pre>{result}</pre></details>")
    };
    let errors: String = history.errors.iter().map(error).collect();
    section("Failures", &(errors + &cards(steps, |step| &step.failures, body)))
}

fn changes(history: &History) -> String {
    section("Diffs", &cards(history.steps.iter(), |step| &step.diff, |step| diff(&step.diff)))
}

fn diff(text: &str) -> String {
    let line = |line: &str| match line.as_bytes().first() {
        Some(b'+') => format!("<ins>{}</ins>", escape(line)),
        Some(b'-') => format!("<del>{}</del>", escape(line)),
        _ => escape(line),
    };
    format!("<pre>{}</pre>", text.trim_end().lines().map(line).join("\n"))
}

fn forecasts(history: &History) -> String {
    let part = |part: &Part| match part {
        Part::Heading(title) => format!("<p><b>{title}</b></p>\n"),
        Part::Line(_, text) => format!("<p>{}</p>\n", escape(text)),
        Part::Diff(text) => diff(text),
    };
    let cards = history.forecasts.iter().take(MAX_CARDS).map(|(host, parts)| {
        let parts: String = parts.iter().map(part).collect();
        format!("<article class=\"changed\"><h3>{}</h3>\n{parts}</article>\n", escape(host))
    });
    let others = left_out(history.forecasts.len(), MAX_CARDS, "other host");
    section("Forecast", &(cards.collect::<String>() + &others))
}

fn verdicts(history: &History) -> String {
    let body = |step: &Step| format!("<p>{}</p>", escape(&step.verdict));
    section("Not simply rehearsed", &cards(history.steps.iter(), |step| &step.verdict, body))
}

/// A lane for each host. If not all fit, those that failed and the slowest are kept.
fn timeline(history: &History) -> String {
    let mut hosts = history.hosts();
    let total = hosts.len();
    hosts.sort_by_key(|(.., steps)| steps.iter().all(|step| step.failures.is_empty()));
    hosts.truncate(MAX_LANES.min(MAX_BARS * total / history.steps.len().max(1)).max(1));
    hosts.sort_by_key(|(host, ..)| *host);
    let jobs = history.jobs.iter().into_group_map_by(|job| &job.site.host);

    let mut lanes = String::new();
    for (host, _, steps) in &hosts {
        let bars: String = steps.iter().map(|step| step_bar(step, history.length)).collect();
        let own_jobs = jobs.get(host).into_iter().flatten();
        let job_bars: String = own_jobs.map(|job| job_bar(job, history.length)).collect();
        lanes +=
            &format!("<span>{}</span><div class=\"lane\">{bars}{job_bars}</div>\n", escape(host));
    }
    if lanes.is_empty() {
        return lanes;
    }
    let axis =
        (0..=4).map(|n| format!("<span>{}</span>", duration(history.length * n / 4))).join("");
    let key = ["ok", "changed", "skipped", "ignored", "failed", "job"]
        .map(|class| format!("<span class=\"badge {class}\">{class}</span>"))
        .join(" ");
    let chart = format!(
        "<div class=\"timeline\">\n{lanes}<span></span><div class=\"axis quiet\">{axis}</div></div>\n"
    );
    let others = left_out(total, hosts.len(), "other host");
    section("Timeline", &format!("{chart}<p>{key}</p>\n{others}"))
}

fn step_bar(step: &Step, length: Duration) -> String {
    let tries = (step.retries > 0).then(|| format!(", {} retried", counted(step.retries, "time")));
    let tries = tries.unwrap_or_default();
    let title = format!("{}: {}{tries}", step.site.task.name, duration(step.time()));
    bar(class(step.status), &title, [step.start, step.end], length)
}

fn job_bar(job: &Job, length: Duration) -> String {
    let time = job.end.map_or("not seen to end".into(), |end| duration(end - job.start));
    let title = format!("Job of {}: {time}", job.site.task.name);
    bar("job", &title, [job.start, job.end.unwrap_or(length)], length)
}

fn bar(class: &str, title: &str, times: [Duration; 2], length: Duration) -> String {
    let [left, right] =
        times.map(|time| 100.0 * time.as_secs_f64() / length.as_secs_f64().max(1e-6));
    let place = format!("left:{left:.2}%;width:{:.2}%", right - left);
    format!("<i class=\"{class}\" style=\"{place}\" title=\"{}\"></i>", escape(title))
}

fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let row = |cells: Vec<String>| {
        format!("<tr><td>{}\n", cells.iter().map(|it| escape(it)).join("<td>"))
    };
    match rows.map(row).collect::<String>() {
        rows if rows.is_empty() => rows,
        rows => format!("<table>\n<tr><th>{}\n{rows}</table>\n", headings.join("<th>")),
    }
}

fn slowest(history: &History) -> String {
    let rows = history.rounds().into_iter().take(SLOWEST_TASKS).map(|round| {
        let slowest = format!("{} ({})", round.slowest.site.host, duration(round.slowest.time()));
        vec![round.task.name.clone(), duration(round.time), round.hosts.to_string(), slowest]
    });
    section("Slowest tasks", &table(&["task", "time", "hosts", "slowest host"], rows))
}

fn recap(history: &History) -> String {
    let names = Tally::default().counts().map(|(name, _)| name);
    let rows = history.recap.iter().map(|(host, tally)| {
        let counts = tally.counts().map(|(_, count)| count.to_string());
        std::iter::once(host.to_string()).chain(counts).collect()
    });
    section("Recap", &table(&[&["host"], &names[..]].concat(), rows))
}
