//! Renders a task's arguments and environment.

use std::collections::BTreeMap;
use std::sync::Arc;

use dsl::diagnostic::Diagnostic;
use dsl::model::{Keyword, Task, Written};
use dsl::parser::key_value;
use dsl::settings::Release;
use dsl::template::{Error, ErrorKind, Renderer, spelled_collection};
use dsl::value::{Map, Value};
use engine_core::{Fault, Property, Result};
use plugins::{Catalog, lookups};

use crate::actions;
use crate::module_defaults::module_defaults;

/// `module_defaults`, then `args`, then the arguments proper. The last to name an argument decides.
pub(super) fn render(
    task: &Task,
    module: &str,
    verbatim: &[&str],
    catalog: &Catalog,
    renderer: &Renderer,
) -> Result<Map> {
    let renderer = &lookups::for_action(renderer, module);
    let mut layers = vec![module_defaults(catalog, &task.scope, module, renderer)?];
    let release = renderer.settings().release();
    for written in &task.arguments.templated {
        let refuse = |error: Error| unresolved(module, "args", &error, release);
        layers.push(match spelled_collection(renderer.render(&written.value).map_err(refuse)?) {
            Value::Map(map) => Map::clone(&map),
            other if other.is_omitted() => continue,
            other => {
                let words = other.as_text().and_then(|line| key_value::parse(line).ok());
                let words = words.filter(|words| !words.contains_key(key_value::FREE_FORM));
                words.ok_or_else(|| no_arguments(module, written, &other, release))?
            }
        });
    }
    let mut args = Map::default();
    for (name, value) in layers.iter().chain([&task.arguments.named]).rev().flatten() {
        if args.contains_key(name) {
            continue;
        }
        let value = match name.as_str().is_some_and(|name| verbatim.contains(&name)) {
            true => value.clone(),
            false => renderer
                .render(value)
                .map_err(|error| unresolved(module, &name.to_string(), &error, release))?,
        };
        args.insert(name.clone(), value);
    }
    args.retain(|_, value| !value.is_omitted());
    Ok(args)
}

fn in_full(module: &str) -> String {
    if module.contains('.') { module.into() } else { format!("ansible.builtin.{module}") }
}

/// For a template that was to give all the arguments.
fn no_arguments(module: &str, written: &Written, found: &Value, release: Release) -> Fault {
    let module = in_full(module);
    Fault::broken(
        match (release.reworded_task_errors, written.value.to_string().starts_with('{')) {
            (true, true) => format!(
                "Finalization of task args for '{module}' failed: \
             Task args must resolve to a 'dict' not '{}'.",
                found.type_name()
            ),
            (true, false) => format!("Action '{module}' does not support raw params."),
            (false, _) => format!("invalid or malformed argument: '{found}'"),
        },
    )
}

fn unresolved(module: &str, argument: &str, error: &Error, release: Release) -> Fault {
    let module = in_full(module);
    let message = match (release.reworded_task_errors, error.kind) {
        (true, _) => format!(
            "Finalization of task args for '{module}' failed: \
             Error while resolving value for '{argument}': {error}"
        ),
        (false, ErrorKind::Undefined) => {
            format!("The task includes an option with an undefined variable.. {error}")
        }
        (false, _) => error.to_string(),
    };
    Error { message, ..error.clone() }.into()
}

pub(super) fn environment(task: &Task, renderer: &Renderer) -> Result<BTreeMap<String, String>> {
    let mut environment = BTreeMap::new();
    for written in task.keywords().all(Keyword::Environment) {
        let refuse = |cause: String| {
            Diagnostic::new(format!("Error processing keyword 'environment': {cause}"))
                .at(&written.span)
        };
        // A play's environment may use the facts that this very task is to gather.
        let value = match actions::has(&task.action_name, Property::GathersFacts) {
            true => without_undefined(renderer.render_lenient(&written.value)),
            false => written.value.clone(),
        };
        let value = renderer
            .render(&value)
            .map_err(|error| refuse(error.message).with_trace(error.trace))?;
        for part in value.spread() {
            match part {
                Value::Map(variables) => environment.extend(
                    variables.iter().map(|(name, value)| (name.to_string(), value.to_string())),
                ),
                nothing if nothing.is_omitted() || !nothing.is_truthy() => {}
                other => {
                    let cause = format!("a '{}' is no map, so it is skipped", other.type_name());
                    renderer.loader().warn(refuse(cause));
                }
            }
        }
    }
    Ok(environment)
}

fn without_undefined(value: Value) -> Value {
    match value {
        Value::Map(mut map) => {
            Arc::make_mut(&mut map).retain(|_, value| !value.is_undefined());
            Value::Map(map)
        }
        other => Some(other).filter(|other| !other.is_undefined()).into(),
    }
}
