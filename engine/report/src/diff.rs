//! A result's `diff`, as a unified diff.

use std::time::Duration;

use dsl::value::Value;
use engine_core::events::{Part, Report};
use similar::TextDiff;

use super::dump::{Layout, json};
use super::palette::Colour;
use super::terminal::{Channel, Terminal};

/// After this long a coarser diff will do, so that no host can stall the output.
const PATIENCE: Duration = Duration::from_secs(2);

/// Nothing unless the task asks for a diff and changed something.
pub(super) fn of(report: &Report, context_lines: usize) -> Option<String> {
    let is_changed = report.result.get("changed").is_some_and(Value::is_truthy);
    let is_wanted =
        report.site.task.shows_diff && is_changed && !matches!(report.part, Part::Summary);
    let diffs = report.result.get("diff").filter(|_| is_wanted)?;
    Some(diffs.spread().iter().map(|diff| unified(diff, context_lines)).collect::<String>())
        .filter(|text| !text.is_empty())
}

pub(super) fn show(terminal: &mut Terminal, diff: &str) {
    let colour = |line: &str| match line.as_bytes().first() {
        Some(b'+') => Colour::DiffAdd,
        Some(b'-') => Colour::DiffRemove,
        Some(b'@') => Colour::DiffLines,
        _ => Colour::Plain,
    };
    let lines: Vec<_> = diff.split_inclusive('\n').map(|line| (colour(line), line)).collect();
    terminal.write(Channel::Output, &lines);
}

fn unified(diff: &Value, context_lines: usize) -> String {
    let mut text = String::new();
    for (key, side) in [("dst", "destination"), ("src", "source")] {
        if diff.get(&format!("{key}_binary")).is_some() {
            text += &format!("diff skipped: {side} file appears to be binary\n");
        }
        if let Some(limit) = diff.get(&format!("{key}_larger")) {
            text += &format!("diff skipped: {side} file size is greater than {limit}\n");
        }
    }
    if let (Some(before), Some(after)) = (diff.get("before"), diff.get("after")) {
        let header = |side: &str| {
            diff.get(&format!("{side}_header"))
                .map_or(side.into(), |name| format!("{side}: {name}"))
        };
        let headers = Some(["before", "after"].map(header));
        let hunks = hunks(&content(before), &content(after), context_lines, headers);
        text += &if hunks.is_empty() { hunks } else { hunks + "\n" };
    }
    let prepared = diff.get("prepared").filter(|prepared| prepared.is_truthy());
    text + &prepared.map(Value::to_string).unwrap_or_default()
}

pub(super) fn hunks(
    before: &str,
    after: &str,
    context_lines: usize,
    headers: Option<[String; 2]>,
) -> String {
    let compared = TextDiff::configure().timeout(PATIENCE).diff_lines(before, after);
    let mut unified = compared.unified_diff();
    if let Some([before, after]) = &headers {
        unified.header(before, after);
    }
    unified.context_radius(context_lines).to_string()
}

fn content(side: &Value) -> String {
    match side {
        Value::Null => String::new(),
        Value::Map(_) => json(side, Layout::Indented) + "\n",
        other => other.to_string(),
    }
}
