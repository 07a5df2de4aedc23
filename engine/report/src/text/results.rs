//! The line for one host's result, or for one item's.

use dsl::diagnostic::Diagnostic;
use dsl::value::Value;
use engine_core::events::{Consequence, Part, Report, Status, TaskKind};

use super::Text;
use crate::diff;
use crate::palette::Colour;
use crate::terminal::Channel;

impl Text {
    pub(super) fn result(&mut self, report: &Report) {
        if let Some(diff) = diff::of(report, self.dump.context_lines) {
            self.banner(&report.site.task);
            diff::show(&mut self.terminal, &diff);
        }
        match report.status {
            Status::Ok | Status::Changed => self.success(report),
            Status::Skipped => self.skip(report),
            Status::Failed(consequence) | Status::Unreachable(consequence) => {
                self.failure(report, consequence)
            }
        }
        if let Some(trial) = report.trial.as_ref().filter(|trial| !trial.reason.is_empty()) {
            let (word, reason) = (trial.standing.word(), &trial.reason);
            let colour = if trial.is_uncertain { Colour::Warn } else { Colour::Skip };
            self.banner(&report.site.task);
            self.terminal.line(colour, &format!("{word}: [{}] {reason}", report.site.host));
        }
    }

    fn success(&mut self, report: &Report) {
        let is_hidden = report.status == Status::Ok && !self.shows.ok;
        let is_summary = matches!(report.part, Part::Summary);
        if is_hidden || is_summary || report.site.task.kind != TaskKind::Module {
            return;
        }
        let word = if report.status == Status::Ok { "ok" } else { "changed" };
        let item = item(report).map(|item| format!(" => {item}")).unwrap_or_default();
        self.line(report, format!("{word}: [{}]{item}", hosts(report)));
    }

    fn skip(&mut self, report: &Report) {
        if self.shows.skipped {
            let item = item(report).map(|item| format!(" => {item} ")).unwrap_or_default();
            self.line(report, format!("skipping: [{}]{item}", report.site.host));
        }
    }

    fn line(&mut self, report: &Report, mut line: String) {
        if report.trial.as_ref().is_some_and(|trial| trial.is_uncertain) {
            line += " (uncertain)";
        }
        if self.dump.is_wanted(report) {
            line += " => ";
            line += &self.dump.report(report);
        }
        self.banner(&report.site.task);
        self.terminal.line(Colour::of(report.status), &line);
    }

    fn failure(&mut self, report: &Report, consequence: Consequence) {
        self.banner(&report.site.task);
        // Older releases show no causes, but nothing else tells which variable is at fault.
        let is_shown = |cause: &&Diagnostic| self.shows.causes || !cause.trace.links().is_empty();
        if let Some(cause) = report.cause.as_ref().filter(is_shown)
            && consequence == Consequence::Fatal
        {
            self.terminal.error(self.shows.failures, cause);
        }
        let traceback = report.result.get("exception").and_then(Value::as_str);
        if let Some(traceback) = traceback.filter(|it| self.shows.tracebacks && it.contains('\n')) {
            self.terminal.write(self.shows.failures, &[(Colour::Error, traceback)]);
        }
        let hosts = hosts(report);
        let head = match (item(report), report.status, &report.part) {
            (Some(item), ..) => Some(format!("failed: [{hosts}] {item}")),
            (None, Status::Unreachable(_), _) => Some(format!("fatal: [{hosts}]: UNREACHABLE!")),
            (None, _, Part::Summary) => None,
            (None, ..) => Some(format!("fatal: [{hosts}]: FAILED!")),
        };
        if self.shows.path_on_failure
            && self.terminal.verbosity < 2
            && matches!((report.status, &report.part), (Status::Failed(_), Part::Whole))
        {
            self.task_path(&report.site.task);
        }
        if let Some(head) = head {
            let line = format!("{head} => {}", self.dump.report(report));
            self.terminal.write(self.shows.failures, &[(Colour::of(report.status), &line)]);
        }
        if consequence == Consequence::Ignored && !matches!(report.part, Part::Item(_)) {
            self.terminal.write(Channel::Output, &[(Colour::Skip, "...ignoring")]);
        }
    }
}

fn hosts(report: &Report) -> String {
    let host = &report.site.host;
    report.delegate.as_ref().map_or(host.to_string(), |delegate| format!("{host} -> {delegate}"))
}

fn item(report: &Report) -> Option<String> {
    match &report.part {
        Part::Item(label) => Some(format!("(item={label})")),
        Part::Whole | Part::Summary => None,
    }
}
