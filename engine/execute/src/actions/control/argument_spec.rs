//! `validate_argument_spec`, which also checks a role's `argument_specs`.

use dsl::map;
use dsl::settings::Release;
use dsl::value::{Map, Value};
use engine_core::{Fault, Result};
use itertools::Itertools;
use wire::arguments::{Kind, Mismatch, Relation, coerce};

use crate::step::Step;

pub fn run(step: &Step) -> Result<Map> {
    let map_argument = |name: &str| match step.args.get(name) {
        None => Ok(None),
        Some(Value::Map(map)) => Ok(Some(&**map)),
        Some(other) => Err(Fault::broken(format!(
            "Incorrect type for {name}, expected dict and got {}",
            other.type_name()
        ))),
    };
    let spec = map_argument("argument_spec")?
        .ok_or_else(|| Fault::broken("\"argument_spec\" arg is required in args"))?;
    let mut values = Map::default();
    for name in spec.keys() {
        values
            .extend(step.renderer.variable(&name.to_string())?.map(|value| (name.clone(), value)));
    }
    values.extend(map_argument("provided_arguments")?.cloned().unwrap_or_default());

    let mut check = Check { release: step.settings().release(), ..Check::default() };
    check.options(spec, &values, &[]);
    let context =
        step.args.get("validate_args_context").cloned().unwrap_or_else(|| Map::default().into());
    let errors = check.into_errors();
    if errors.is_empty() {
        return Ok(
            map! { "msg" => "The arg spec validation passed", "validate_args_context" => context },
        );
    }
    Err(Fault::failed(format!("Validation of arguments failed:\n{}", errors.join("\n")))
        .with("argument_spec_data", spec.clone())
        .with("argument_errors", Value::from_iter(errors))
        .with("validate_args_context", context))
}

/// Collects every fault, where a module would stop at the first.
#[derive(Default)]
struct Check {
    release: Release,
    errors: Vec<String>,
    unknown: Vec<String>,
    /// The options beside the first unknown one.
    supported: Option<String>,
}

impl Check {
    fn options(&mut self, spec: &Map, given: &Map, within: &[String]) {
        let place = found_in(within);
        let value_of = |name, option| spellings(name, option).find_map(|name| given.get(name));
        let is_required =
            |option: &Value| option.get("required").and_then(Value::to_flag) == Some(true);
        for (name, option) in spec
            .iter()
            .filter(|(_, option)| option.get("no_log").and_then(Value::to_flag) == Some(true))
        {
            value_of(name, option).into_iter().for_each(dsl::secrets::register_all);
        }
        let missing = spec
            .iter()
            .filter(|(name, option)| is_required(option) && value_of(name, option).is_none());
        let missing = missing.map(|(name, _)| name.to_string()).sorted().join(", ");
        if !missing.is_empty() {
            self.errors.push(format!("missing required arguments: {missing}{place}"));
        }
        let mut converted = Vec::new();
        for (name, option) in spec {
            let is_nullable =
                !is_required(option) && option.get("default").is_none_or(Value::is_null);
            if let Some(value) =
                value_of(name, option).filter(|value| !(value.is_null() && is_nullable))
            {
                converted.extend(
                    self.convert(&name.to_string(), option, value, within)
                        .map(|value| (name, option, value)),
                );
            }
        }
        for (name, option, value) in &converted {
            self.errors.extend(outside_choices(name, option, value).map(|error| error + &place));
        }
        for (name, option, value) in &converted {
            let Some(inner) = option.get("options").and_then(Value::as_map) else { continue };
            let within = [within, &[name.to_string()]].concat();
            let maps = value.spread().iter().filter_map(Value::as_map);
            for map in maps {
                self.options(inner, map, &within);
                let broken = broken_relations(option, inner, map).into_iter();
                self.errors.extend(broken.map(|error| error + &found_in(&within)));
            }
        }
        self.note_unknown(spec, given, within);
    }

    fn convert(
        &mut self,
        name: &str,
        option: &Value,
        value: &Value,
        within: &[String],
    ) -> Option<Value> {
        let kind = kind(option);
        let converted = match (kind, value) {
            (Kind::Str, Value::Null) if !self.release.none_converts_to_text => Err(Mismatch {
                subject: format!("argument '{name}'"),
                given: "NoneType".into(),
                wanted: "str",
                reason: "'None' is not a string and conversion is not allowed".into(),
            }),
            _ => coerce(name, kind, &value.to_json(), &machine::paths::expand),
        };
        converted
            .map_err(|error| self.errors.push(self.reword(error, within)))
            .ok()
            .map(Value::from)
    }

    fn reword(&self, mismatch: Mismatch, within: &[String]) -> String {
        let found = &mismatch.given;
        let is_reworded = self.release.reworded_task_errors;
        let found = if is_reworded { found.into() } else { format!("<class '{found}'>") };
        let place = if within.is_empty() {
            String::new()
        } else {
            format!(" found in '{}'.", within.join(" -> "))
        };
        Mismatch { given: found + &place, ..mismatch }.to_string()
    }

    fn note_unknown(&mut self, spec: &Map, given: &Map, within: &[String]) {
        let is_known =
            |name: &Value| spec.iter().any(|(own, option)| spellings(own, option).contains(name));
        for name in given.keys().filter(|name| !is_known(name)) {
            self.unknown.push(within.iter().cloned().chain([name.to_string()]).join("."));
            self.supported
                .get_or_insert_with(|| spec.keys().map(Value::to_string).sorted().join(", "));
        }
    }

    fn into_errors(mut self) -> Vec<String> {
        let unknown = self.unknown.iter().sorted().dedup().join(", ");
        self.errors.extend(
            self.supported
                .map(|known| format!("{unknown}. Supported parameters include: {known}.")),
        );
        self.errors
    }
}

fn found_in(within: &[String]) -> String {
    if within.is_empty() { String::new() } else { format!(" found in {}", within.join(" -> ")) }
}

/// What `option` demands of its suboptions together. `spec` lists them.
fn broken_relations(option: &Value, spec: &Map, given: &Map) -> Vec<String> {
    fn names(listed: &Value) -> Vec<&str> {
        listed.spread().iter().filter_map(Value::as_str).collect()
    }
    let entries = |key| option.get(key).and_then(Value::as_list).unwrap_or_default();
    let as_given = |(name, inner): (&Value, &Value)| {
        Some((name.clone(), spellings(name, inner).find_map(|name| given.get(name))?.clone()))
    };
    let mut values = Value::map_to_json(&spec.iter().filter_map(as_given).collect());
    let mut errors = Vec::new();
    for group in entries("mutually_exclusive") {
        errors.extend(Relation::Exclusive(&names(group)).complaint(&values));
    }
    // A default counts as given for all the others.
    for (name, inner) in spec {
        if let Some(default) = inner.get("default").filter(|default| !default.is_null()) {
            values.entry(name.to_string()).or_insert_with(|| default.to_json());
        }
    }
    let mut check = |relation: Relation<'_>| errors.extend(relation.complaint(&values));
    entries("required_together").iter().for_each(|group| check(Relation::Together(&names(group))));
    entries("required_one_of").iter().for_each(|group| check(Relation::OneOf(&names(group))));
    for entry in entries("required_if").iter().filter_map(Value::as_list) {
        let [name, value, needed, any @ ..] = entry else { continue };
        let (name, value, needed) = (&name.to_string(), &value.to_string(), &names(needed));
        check(match any.first().is_some_and(Value::is_truthy) {
            true => Relation::AnyRequiredIf(name, value, needed),
            false => Relation::RequiredIf(name, value, needed),
        });
    }
    for (name, needed) in option.get("required_by").and_then(Value::as_map).into_iter().flatten() {
        check(Relation::RequiredBy(&name.to_string(), &names(needed)));
    }
    errors
}

fn spellings<'a>(name: &'a Value, option: &'a Value) -> impl Iterator<Item = &'a Value> {
    std::iter::once(name).chain(option.get("aliases").and_then(Value::as_list).unwrap_or_default())
}

fn kind(option: &Value) -> Kind {
    let named = |name: Option<&str>| -> &'static Kind {
        match name {
            Some("str") => &Kind::Str,
            Some("path") => &Kind::Path,
            Some("bool") => &Kind::Bool,
            Some("int") => &Kind::Int,
            Some("float") => &Kind::Float,
            Some("dict") => &Kind::Dict,
            Some("list") => &Kind::List(&Kind::Raw),
            _ => &Kind::Raw,
        }
    };
    match option.get("type").and_then(Value::as_str).unwrap_or("str") {
        "list" => Kind::List(named(option.get("elements").and_then(Value::as_str))),
        other => *named(Some(other)),
    }
}

fn outside_choices(name: &Value, option: &Value, value: &Value) -> Option<String> {
    let choices = option.get("choices")?.as_list()?;
    // YAML turns a bare `yes` into a boolean, which a string option has then spelled `True`.
    let same_flag = |value: &Value, choice: &Value| {
        matches!(value.as_str(), Some("True" | "False")) && choice.to_flag() == value.to_flag()
    };
    let is_allowed =
        |value: &Value| choices.iter().any(|choice| choice == value || same_flag(value, choice));
    let listed = choices.iter().join(", ");
    match value.as_list() {
        Some(items) => Some(items.iter().filter(|item| !is_allowed(item)).join(", "))
            .filter(|strays| !strays.is_empty())
            .map(|strays| {
                format!(
                    "value of {name} must be one or more of: {listed}. Got no match for: {strays}"
                )
            }),
        None => (!is_allowed(value))
            .then(|| format!("value of {name} must be one of: {listed}, got: {value}")),
    }
}
