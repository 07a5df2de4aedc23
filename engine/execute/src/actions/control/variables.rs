//! `set_fact` and `set_stats`.

use dsl::map;
use dsl::settings::ansible;
use dsl::value::{Map, Value};
use dsl::variables::{Provenance, check_name};
use engine_core::events::Event;
use engine_core::{Effect, Fault, Result};

use super::messages::refuse_unknown;
use crate::step::Step;

pub fn set_fact(step: &Step) -> Result<Map> {
    let mut variables = with_rendered_names(step, &step.args)?;
    variables.shift_remove("cacheable");
    let is_cacheable = step.flag_or("cacheable", false)?;
    if variables.is_empty() {
        return Err(Fault::failed(
            "No key/value pairs provided, at least one is required for this action to succeed",
        ));
    }
    if !step.settings().release().native_results
        && step.settings().flag(&ansible::DEFAULT_JINJA2_NATIVE) != Some(true)
    {
        variables.values_mut().for_each(read_boolean_word);
    }
    warn_of_reserved_names(step, &variables);
    if is_cacheable {
        step.effect(Effect::Facts(variables.clone()));
    }
    step.effect(Effect::Variables(Provenance::SetFact, variables.clone()));
    Ok(map! { "ansible_facts" => variables })
}

pub fn warn_of_reserved_names(step: &Step, variables: &Map) {
    if !step.settings().release().checks_all_variable_names {
        return;
    }
    let warnings = variables.keys().filter_map(|name| step.loader().reserved_name_warning(name));
    warnings.for_each(|warning| step.events.emit(Event::Warning(warning.at(&step.task.span))));
}

fn read_boolean_word(value: &mut Value) {
    match value.as_str().map(str::to_lowercase).as_deref() {
        Some("true" | "yes") => *value = true.into(),
        Some("false" | "no") => *value = false.into(),
        _ => {}
    }
}

pub fn set_stats(step: &Step) -> Result<Map> {
    refuse_unknown(step, &["aggregate", "data", "per_host"])?;
    let data = match step.args.get("data") {
        Some(Value::Map(data)) => with_rendered_names(step, data)?,
        Some(_) => return Err(Fault::failed("The 'data' option needs to be a dictionary/hash")),
        None => Map::default(),
    };
    // Playbooks count on any other word being false here.
    let flag = |name, default| step.flag_or(name, default).unwrap_or(false);
    let (per_host, aggregate) = (flag("per_host", false), flag("aggregate", true));
    step.effect(Effect::Stats { data: data.clone(), per_host, aggregate });
    Ok(
        map! { "ansible_stats" => map! { "data" => data, "per_host" => per_host, "aggregate" => aggregate } },
    )
}

fn with_rendered_names(step: &Step, variables: &Map) -> Result<Map> {
    let entry = |(name, value): (&Value, &Value)| {
        let name = step.renderer.render(name)?;
        let is_reworded = step.settings().release().reworded_task_errors;
        check_name(&name.to_string()).map_err(|mistake| match is_reworded {
            true if name.as_str().is_none() => Fault::broken(format!(
                "Invalid variable name '{name}' of type '{}'.",
                name.type_name()
            )),
            true => Fault::broken(mistake.message),
            false => Fault::failed(format!(
                "The variable name '{name}' is not valid. Variables must start with a letter or \
                 underscore character, and contain only letters, numbers and underscores."
            )),
        })?;
        Ok((name, value.clone()))
    };
    variables.iter().map(entry).collect()
}
