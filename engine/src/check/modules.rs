//! Whether a task's module takes what the task gives it, and whether it is native.

use dsl::diagnostic::{Diagnostic, closest};
use dsl::model::{Action, Keyword, Task};
use engine_core::Property;
use execute::actions;
use plugins::Route;
use wire::catalog::Module;

use super::Findings;
use super::findings::{Rule, Severity, narrowed};
use super::jobs::number;
use crate::run::Run;

pub fn check(run: &Run, task: &Task, findings: &mut Findings) {
    if !matches!(task.action, Action::Module) || task.action_name.is_template() {
        return;
    }
    let name = match run.project().catalog.route(&task.action_name, &task.scope.collections()) {
        Ok(Route::Native(name)) => name,
        Ok(Route::Bridge(bridged)) => {
            return findings.migration.needs_bridge(format!("module {}", bridged.name), &task.span);
        }
        // The parser has said so.
        Err(_) => return,
    };
    let action = actions::find(&name);
    if action.is_some_and(|action| !action.has(Property::TakesAsync))
        && number(task, Keyword::Async).is_some_and(|limit| limit > 0.0)
    {
        let problem = Diagnostic::new(format!("'{}' cannot run with async.", task.action_name));
        findings.error(Rule::Job, problem.at(&narrowed(&task.span, "async")));
    }

    let module =
        action.filter(|action| action.has(Property::RendersFile)).map_or(&*name, |_| "copy");
    if let Some(module) = wire::catalog::find(module) {
        let takers = if action.is_some() { Takers::ActionToo } else { Takers::Module };
        check_options(task, module, takers, findings);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takers {
    Module,
    /// An action runs first, and may have options of its own.
    ActionToo,
}

fn check_options(task: &Task, module: &Module, takers: Takers, findings: &mut Findings) {
    let known: Vec<&str> = module.options.iter().map(String::as_str).collect();
    let action = task.short_action();
    for (key, value) in task.arguments.named.iter().filter(|(key, _)| !key.needs_rendering()) {
        let Some(option) = key.as_str().filter(|option| !option.starts_with('_')) else { continue };
        if module.declined.iter().any(|declined| declined == option) {
            findings.migration.needs_bridge(format!("option {option} of {action}"), &task.span);
        }
        let is_suspect = takers == Takers::Module || closest(option, &known).is_some();
        if module.open || known.contains(&option) || !is_suspect {
            continue;
        }
        let may_be_omitted = value.needs_rendering() && value.to_string().contains("omit");
        let severity = match takers == Takers::Module && !may_be_omitted {
            true => Severity::Error,
            false => Severity::Warning,
        };
        let problem = Diagnostic::new(format!("'{action}' has no option '{option}'."));
        findings.add(
            Rule::Option,
            severity,
            problem.at(&narrowed(&task.span, option)).suggesting(option, &known),
        );
    }
}
