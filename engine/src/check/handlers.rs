//! Whether each `notify` reaches a handler.

use std::collections::BTreeMap;
use std::path::Path;

use dsl::diagnostic::{Diagnostic, Span};
use dsl::model::{Action, IncludeKind, Keyword, NodeId, Task};
use dsl::value::Value;
use engine_core::task::spellings;

use super::findings::{Rule, Severity, narrowed};
use super::{Findings, Survey};
use crate::run::Run;

/// The handlers of a play, by each name and topic that reaches them.
pub fn index(survey: &Survey) -> BTreeMap<String, Vec<NodeId>> {
    let mut index: BTreeMap<String, Vec<NodeId>> = BTreeMap::new();
    for &id in &survey.handlers {
        let Some(handler) = survey.play.graph.task(id) else { continue };
        let topics = handler.listen.iter().map(|topic| topic.value.to_string());
        for name in handler.name.iter().map(ToString::to_string).chain(topics) {
            for spelling in spellings(handler, &name) {
                index.entry(spelling).or_default().push(id);
            }
        }
    }
    index
}

/// The names that a task notifies, as they are written.
pub fn notified(task: &Task) -> Vec<(&Value, &Span)> {
    let Some(written) = task.keywords().all(Keyword::Notify).next_back() else { return Vec::new() };
    let names = written.value.as_list().unwrap_or(std::slice::from_ref(&written.value));
    names.iter().filter(|name| name.is_truthy()).map(|name| (name, &written.span)).collect()
}

/// Whether what has been left out of the play for this mistake may have been a role or a handler.
fn may_hide_handlers(mistake: &Span, survey: &Survey) -> bool {
    let is_within = |outer: &Span| {
        outer.source.path == mistake.source.path && outer.range.contains(&mistake.range.start)
    };
    let mut failed = survey
        .entries()
        .filter(|(id, task)| includes_role(task) && !survey.included.contains_key(id));
    let section = mistake.source.path.parent().and_then(Path::file_name);
    section.is_some_and(|it| it == "meta" || it == "handlers")
        || is_within(&survey.play.header.span)
        || failed.any(|(_, task)| is_within(&task.span))
}

fn includes_role(task: &Task) -> bool {
    matches!(&task.action, Action::Include(include) if include.kind == IncludeKind::Role)
}

pub fn check(run: &Run, survey: &Survey, mistakes: &[Span], findings: &mut Findings) {
    let index = index(survey);
    let is_role = |id: &NodeId| survey.play.graph.task(*id).is_some_and(|task| includes_role(task));
    let may_come_later = survey.unfollowed.iter().any(is_role)
        || mistakes.iter().any(|mistake| may_hide_handlers(mistake, survey));
    let severity = match run.rules.missing_handler_is_error && !may_come_later {
        true => Severity::Error,
        false => Severity::Warning,
    };
    for (name, span) in survey.tasks().flat_map(notified).filter(|it| !it.0.needs_rendering()) {
        let name = name.to_string();
        if !index.contains_key(&name) && !index.keys().any(|known| may_render_to(known, &name)) {
            let problem = Diagnostic::new(format!("No handler has the name or topic '{name}'."));
            findings.add(
                Rule::Handler,
                severity,
                problem.at(&narrowed(span, &name)).suggesting(&name, index.keys()),
            );
        }
    }
}

/// Whether it is a template that starts and ends as `name` does.
pub fn may_render_to(template: &str, name: &str) -> bool {
    let ends = template.split_once('{').zip(template.rsplit_once('}'));
    ends.is_some_and(|((start, _), (_, end))| name.starts_with(start) && name.ends_with(end))
}
