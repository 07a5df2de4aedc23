//! Renders a task's arguments and environment.

use std::collections::BTreeMap;

use dsl::diagnostic::Diagnostic;
use dsl::playbook::{Keyword, Scope, Task, key_value};
use dsl::template::{ErrorKind, Renderer};
use dsl::value::{Map, Value};

use crate::actions::{Fault, Result};
use crate::catalog::Catalog;

/// `module_defaults`, then `args`, then the arguments proper. One that is omitted gives way.
pub(super) fn render(
    task: &Task,
    module: &str,
    verbatim: &[&str],
    catalog: &Catalog,
    renderer: &Renderer,
) -> Result<Map> {
    let mut layers = vec![module_defaults(catalog, &task.scope, module, renderer)?];
    for written in &task.arguments.templated {
        let refuse = |cause: String| unresolved(module, "args", &cause);
        layers.push(
            match renderer.render(&written.value).map_err(|error| refuse(error.message))? {
                Value::Map(map) => Map::clone(&map),
                Value::Str(line) => key_value::parse(&line).map_err(refuse)?,
                other if other.is_omitted() => continue,
                other => {
                    return Err(refuse(format!(
                        "arguments must be a map, not '{}'",
                        other.type_name()
                    )));
                }
            },
        );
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
                .map_err(|error| unresolved(module, &name.to_string(), &error.message))?,
        };
        args.extend((!value.is_omitted()).then(|| (name.clone(), value)));
    }
    Ok(args)
}

fn unresolved(module: &str, argument: &str, cause: &str) -> Fault {
    let collection = if module.contains('.') { "" } else { "ansible.builtin." };
    Fault::broken(format!(
        "Finalization of task args for '{collection}{module}' failed: Error while resolving value for '{argument}': {cause}"
    ))
}

/// The defaults that apply to `module`, not yet rendered.
pub(crate) fn module_defaults(
    catalog: &Catalog,
    scope: &Scope,
    module: &str,
    renderer: &Renderer,
) -> Result<Map> {
    if !scope.keywords.has(Keyword::ModuleDefaults) {
        return Ok(Map::default());
    }
    // An inner entry replaces the whole of an outer one for the same module or group.
    let (mut of_groups, mut own) = (Map::default(), None);
    let collections = scope.collections();
    for written in scope.keywords.all(Keyword::ModuleDefaults) {
        let entries = written.value.as_map().ok_or_else(|| {
            Diagnostic::new(
                "'module_defaults' must be a map with module names as keys, or a list of such maps",
            )
            .at(&written.span)
        })?;
        for (key, defaults) in entries {
            let name = key.to_string();
            match name.strip_prefix("group/") {
                Some(group)
                    if catalog
                        .is_in_group(module, group, &collections)
                        .map_err(Fault::broken)? =>
                {
                    drop(of_groups.insert(key.clone(), defaults.clone()))
                }
                None if catalog.is_same_module(module, &name, &collections) => {
                    own = Some(defaults.clone())
                }
                _ => {}
            }
        }
    }
    let mut all = Map::default();
    for defaults in of_groups.into_values().chain(own) {
        let defaults =
            if defaults.as_str().is_some() { renderer.render(&defaults)? } else { defaults };
        all.extend(defaults.as_map().cloned().unwrap_or_default());
    }
    Ok(all)
}

pub(super) fn environment(task: &Task, renderer: &Renderer) -> Result<BTreeMap<String, String>> {
    let mut environment = BTreeMap::new();
    for written in task.keywords().all(Keyword::Environment) {
        let refuse = |cause: String| {
            Diagnostic::new(format!("Error processing keyword 'environment': {cause}"))
                .at(&written.span)
        };
        let value = match renderer.render(&written.value) {
            // A play's environment may use the facts that this very task is to gather.
            Err(error)
                if error.kind == ErrorKind::Undefined
                    && matches!(task.short_action(), "setup" | "gather_facts") =>
            {
                continue;
            }
            other => other.map_err(|error| refuse(error.message))?,
        };
        for part in value.as_list().unwrap_or(std::slice::from_ref(&value)) {
            match part {
                Value::Map(variables) => environment.extend(
                    variables.iter().map(|(name, value)| (name.to_string(), value.to_string())),
                ),
                nothing if nothing.is_omitted() || !nothing.is_truthy() => {}
                other => {
                    return Err(
                        refuse(format!("it must be a map, not '{}'", other.type_name())).into()
                    );
                }
            }
        }
    }
    Ok(environment)
}
