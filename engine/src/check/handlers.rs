//! Whether each `notify` reaches a handler.

use std::collections::BTreeMap;

use dsl::diagnostic::{Diagnostic, Span};
use dsl::model::{Action, IncludeKind, Keyword, NodeId, Task};
use dsl::value::Value;
use engine_core::task::spellings;

use super::findings::{Severity, narrowed};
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

pub fn check(run: &Run, survey: &Survey, findings: &mut Findings) {
    let index = index(survey);
    let is_role = |id: &NodeId| {
        let action = survey.play.graph.task(*id).map(|task| &task.action);
        matches!(action, Some(Action::Include(include)) if include.kind == IncludeKind::Role)
    };
    let may_come_later = survey.unfollowed.iter().any(is_role);
    let severity = match run.rules.missing_handler_is_error && !may_come_later {
        true => Severity::Error,
        false => Severity::Warning,
    };
    for (name, span) in survey.tasks().flat_map(notified).filter(|it| !it.0.needs_rendering()) {
        let name = name.to_string();
        if !index.contains_key(&name) && !index.keys().any(|known| may_render_to(known, &name)) {
            let problem = Diagnostic::new(format!("No handler has the name or topic '{name}'."));
            findings
                .add(severity, problem.at(&narrowed(span, &name)).suggesting(&name, index.keys()));
        }
    }
}

/// Whether a handler's name is a template that starts and ends as `name` does.
fn may_render_to(template: &str, name: &str) -> bool {
    let ends = template.split_once('{').zip(template.rsplit_once('}'));
    ends.is_some_and(|((start, _), (_, end))| name.starts_with(start) && name.ends_with(end))
}
