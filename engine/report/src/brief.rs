//! The output of an ad hoc command: one entry for each host, and no banners.

use std::time::Instant;

use dsl::value::Value;
use engine_core::Property;
use engine_core::events::{Detail, Event, Report, Reporter, Status, TaskKind};

use super::diff;
use super::dump::{Dump, Layout};
use super::palette::Colour;
use super::terminal::Terminal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Brevity {
    Minimal,
    OneLine,
}

pub(super) struct Brief {
    pub terminal: Terminal,
    pub dump: Dump,
    pub brevity: Brevity,
}

impl Reporter for Brief {
    fn report(&mut self, event: &Event, _: Instant) {
        match event {
            Event::HostFinished(report) if report.site.task.kind != TaskKind::Meta => {
                self.result(report)
            }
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

impl Brief {
    fn result(&mut self, report: &Report) {
        if let Some(diff) = diff::of(report, self.dump.context_lines) {
            diff::show(&mut self.terminal, &diff);
        }
        let word = match report.status {
            Status::Ok => "SUCCESS",
            Status::Changed => "CHANGED",
            Status::Skipped => "SKIPPED",
            Status::Failed(_) => "FAILED!",
            Status::Unreachable(_) => "UNREACHABLE!",
        };
        let is_command = report.site.task.has(Property::RunsCommand)
            && !report.result.contains_key("ansible_job_id");
        let dumped = |layout| format!("{word} => {}", self.dump.result(report, layout));
        let text = match (report.status, self.brevity) {
            (Status::Skipped, _) => word.into(),
            (Status::Unreachable(_), Brevity::OneLine) => {
                format!("{word}: {}", field(report, "msg"))
            }
            (Status::Ok | Status::Changed | Status::Failed(_), _) if is_command => {
                self.command(report, word)
            }
            (_, Brevity::Minimal) => dumped(Layout::Indented),
            (_, Brevity::OneLine) if report.detail == Detail::Always => {
                let mut shown = self.dump.shown(report);
                shown.extend(report.result.get("changed").map(|it| ("changed".into(), it.clone())));
                format!("{word} => {}", self.dump.map(shown, Layout::Indented).replace('\n', ""))
            }
            (_, Brevity::OneLine) => dumped(Layout::Tight),
        };
        self.terminal.line(Colour::of(report.status), &format!("{} | {text}", report.site.host));
    }

    fn command(&self, report: &Report, word: &str) -> String {
        let status = report.result.get("rc").map_or("-1".into(), Value::to_string);
        let head = format!("{} | rc={status}", word.trim_end_matches('!'));
        let [stdout, stderr, message] = ["stdout", "stderr", "msg"].map(|key| field(report, key));
        let flat = |text: &str| text.replace('\n', "\\n").replace('\r', "\\r");
        match self.brevity {
            Brevity::Minimal => format!("{head} >>\n{stdout}{stderr}{message}\n"),
            Brevity::OneLine if stderr.is_empty() => format!("{head} | (stdout) {}", flat(&stdout)),
            Brevity::OneLine => {
                format!("{head} | (stdout) {} (stderr) {}", flat(&stdout), flat(&stderr))
            }
        }
    }
}

fn field(report: &Report, key: &str) -> String {
    report.result.get(key).map(Value::to_string).unwrap_or_default()
}
