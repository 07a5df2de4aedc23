//! The line for one host's result, or for one item's.

use engine_core::events::{Consequence, Part, Report, Status, TaskKind};

use super::Text;
use crate::diff;
use crate::terminal::{Channel, Colour};

impl Text {
    pub(super) fn result(&mut self, report: &Report) {
        let diff = diff::of(report);
        if !diff.is_empty() {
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
    }

    fn success(&mut self, report: &Report) {
        let is_hidden = report.status == Status::Ok && !self.shows.ok;
        if is_hidden
            || report.site.task.kind != TaskKind::Module
            || matches!(report.part, Part::Summary)
        {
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
        if self.dump.is_wanted(report) {
            line += " => ";
            line += &self.dump.report(report);
        }
        self.banner(&report.site.task);
        self.terminal.line(Colour::of(report.status), &line);
    }

    fn failure(&mut self, report: &Report, consequence: Consequence) {
        self.banner(&report.site.task);
        if let Some(cause) =
            report.cause.as_ref().filter(|_| self.shows.causes && consequence == Consequence::Fatal)
        {
            self.terminal.error(self.failures, cause);
        }
        let head = match (item(report), report.status, &report.part) {
            (Some(item), ..) => Some(format!("failed: [{}] {item}", hosts(report))),
            (None, Status::Unreachable(_), _) => {
                Some(format!("fatal: [{}]: UNREACHABLE!", hosts(report)))
            }
            (None, _, Part::Summary) => None,
            (None, ..) => Some(format!("fatal: [{}]: FAILED!", hosts(report))),
        };
        if self.shows.path_on_failure
            && self.terminal.verbosity < 2
            && matches!((report.status, &report.part), (Status::Failed(_), Part::Whole))
        {
            self.task_path(&report.site.task);
        }
        if let Some(head) = head {
            let line = format!("{head} => {}", self.dump.report(report));
            self.terminal.write(self.failures, &[(Colour::of(report.status), &line)]);
        }
        if consequence == Consequence::Ignored && !matches!(report.part, Part::Item(_)) {
            self.terminal.write(Channel::Output, &[(Colour::Cyan, "...ignoring")]);
        }
    }
}

fn hosts(report: &Report) -> String {
    let host = &report.site.host;
    report
        .delegate
        .as_ref()
        .map_or_else(|| host.to_string(), |delegate| format!("{host} -> {delegate}"))
}

fn item(report: &Report) -> Option<String> {
    match &report.part {
        Part::Item(label) => Some(format!("(item={label})")),
        Part::Whole | Part::Summary => None,
    }
}
