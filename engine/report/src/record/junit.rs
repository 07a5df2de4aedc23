//! `--junit`: a suite for each play, and a case for each task on each host.

use std::time::Duration;

use engine_core::events::{Consequence, Status};
use itertools::Itertools;

use super::escape;
use super::history::{History, Step};

pub(super) fn render(history: &History) -> String {
    let all = history.steps.iter().collect_vec();
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\" {} time=\"{:.3}\">\n",
        escape(&history.playbooks.join(" ")),
        counts(&all, history.errors.len()),
        history.length.as_secs_f64(),
    );
    for steps in all.chunk_by(|a, b| a.play == b.play) {
        let name = steps.first().and_then(|step| history.plays.get(step.play));
        xml += &suite(name.map_or("", String::as_str), steps);
    }
    if !history.errors.is_empty() {
        xml += &format!("  <testsuite name=\"run\" {}>\n", counts(&[], history.errors.len()));
        for error in &history.errors {
            let error = format!("<error message=\"{}\"/>", escape(error));
            xml += &format!("    <testcase classname=\"run\" name=\"run\">{error}</testcase>\n");
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn counts(steps: &[&Step], run_errors: usize) -> String {
    let count = |status| steps.iter().filter(|step| step.status == status).count();
    format!(
        "tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\"",
        steps.len() + run_errors,
        count(Status::Failed(Consequence::Fatal)),
        count(Status::Unreachable(Consequence::Fatal)) + run_errors,
        count(Status::Skipped),
    )
}

fn suite(name: &str, steps: &[&Step]) -> String {
    let (start, end) = (steps.iter().map(|it| it.start).min(), steps.iter().map(|it| it.end).max());
    let time = end.zip(start).map_or(Duration::ZERO, |(end, start)| end - start).as_secs_f64();
    let head = format!("name=\"{}\" {} time=\"{time:.3}\"", escape(name), counts(steps, 0));
    let cases: String = steps.iter().map(|step| case(step)).collect();
    format!("  <testsuite {head}>\n{cases}  </testsuite>\n")
}

fn case(step: &Step) -> String {
    let (message, failures) = (escape(&step.message), escape(&step.failures));
    let verdict = |tag| format!("<{tag} message=\"{message}\">{failures}</{tag}>");
    let body = match step.status {
        Status::Failed(Consequence::Fatal) => verdict("failure"),
        Status::Unreachable(Consequence::Fatal) => verdict("error"),
        Status::Skipped => format!("<skipped message=\"{message}\"/>"),
        _ if step.failures.is_empty() && step.diff.is_empty() => String::new(),
        _ => format!("<system-out>{failures}{}</system-out>", escape(&step.diff)),
    };
    let span = &step.site.task.span;
    format!(
        "    <testcase classname=\"{}\" name=\"{}\" file=\"{}\" line=\"{}\" time=\"{:.3}\">{body}</testcase>\n",
        escape(&step.site.host),
        escape(&step.site.task.name),
        escape(&span.source.path.to_string_lossy()),
        span.line_and_column().0,
        step.time().as_secs_f64(),
    )
}
