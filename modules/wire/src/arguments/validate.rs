//! Checks given arguments against a [`Spec`], in the order in which Ansible finds faults.

use super::coerce::{coerce, to_bool};
use super::{Expand, Json, Kind, Parameter, Rule, Secrets, Spec};
use crate::module::{Object, Result, Stop};

/// Arguments after checking. Even refused ones are echoed, so they come with their secrets.
pub struct Checked {
    /// Every option under its own name: converted, defaulted, or null.
    pub values: Object,
    pub secrets: Secrets,
    pub warnings: Vec<String>,
    pub verdict: Result<()>,
}

impl Spec {
    pub fn check(&self, module: &str, mut values: Object, expand: Expand) -> Checked {
        let (mut secrets, mut warnings) = (Secrets::default(), Vec::new());
        for parameter in &self.parameters {
            let name = parameter.name;
            if matches!(parameter.kind, Kind::Secret | Kind::List(Kind::Secret)) {
                let names = parameter.aliases.iter().chain([&name]);
                names.filter_map(|name| values.get(*name)).for_each(|value| secrets.add(value));
            }
            for alias in &parameter.aliases {
                let Some(value) = values.shift_remove(*alias) else { continue };
                if values.insert(name.into(), value).is_some() {
                    warnings.push(format!("Both option {name} and its alias {alias} are set."));
                }
            }
        }
        self.rules.iter().filter_map(|rule| rule.secret(&values)).for_each(|it| secrets.add(it));
        let verdict = (self.convert(&mut values, expand))
            .and_then(|()| self.refuse_unknown(module, &values))
            .map_err(Stop::failed)
            .and_then(|()| self.refuse_declined(&values));
        for parameter in &self.parameters {
            values.entry(parameter.name).or_insert(Json::Null);
        }
        Checked { values, secrets, warnings, verdict }
    }

    fn convert(&self, values: &mut Object, expand: Expand) -> std::result::Result<(), String> {
        // A default does not clash with the option that replaces it, so these rules come first.
        let (early, late): (Vec<Rule>, _) =
            self.rules.iter().partition(|rule| matches!(rule, Rule::Exclusive(_)));
        let enforce = |rules: Vec<Rule>, values: &Object| {
            rules.iter().find_map(|rule| rule.complaint(values)).map_or(Ok(()), Err)
        };
        enforce(early, values)?;
        let mut missing = Vec::new();
        for Parameter { name, default, required, .. } in &self.parameters {
            match default {
                _ if values.contains_key(*name) => {}
                Some(default) => drop(values.insert((*name).into(), default.clone())),
                None if *required => missing.push(*name),
                None => {}
            }
        }
        if !missing.is_empty() {
            missing.sort_unstable();
            return Err(format!("missing required arguments: {}", missing.join(", ")));
        }
        for parameter in &self.parameters {
            let nullable = !parameter.required && parameter.default.is_none();
            let value = values.get_mut(parameter.name);
            if let Some(value) = value.filter(|value| !(nullable && value.is_null())) {
                *value = coerce(parameter.name, parameter.kind, value, expand)
                    .map_err(|it| it.to_string())?;
                check_choices(parameter, value)?;
            }
        }
        enforce(late, values)
    }

    fn refuse_unknown(&self, module: &str, values: &Object) -> std::result::Result<(), String> {
        let known = |name: &&str| self.open || self.parameters.iter().any(|it| it.name == *name);
        let unknown = sorted(values.keys().map(String::as_str).filter(|name| !known(name)));
        if unknown.is_empty() {
            return Ok(());
        }
        let mut supported = sorted(self.parameters.iter().map(|parameter| parameter.name));
        let aliases = sorted(self.parameters.iter().flat_map(|it| it.aliases.iter().copied()));
        if !aliases.is_empty() {
            supported += &format!(" ({aliases})");
        }
        Err(format!(
            "Unsupported parameters for ({module}) module: {unknown}. \
             Supported parameters include: {supported}."
        ))
    }

    fn refuse_declined(&self, values: &Object) -> Result<()> {
        let in_use = |parameter: &&Parameter| match (values.get(parameter.name), &parameter.default)
        {
            (None | Some(Json::Null), _) => false,
            (Some(value), Some(Json::Bool(default))) => to_bool(value) != Ok(*default),
            (Some(value), default) => Some(value) != default.as_ref(),
        };
        let mut declined = self.parameters.iter().filter(|it| it.kind == Kind::Declined);
        match declined.find(in_use) {
            Some(Parameter { name, .. }) => {
                Err(Stop::declined(format!("the option '{name}' is not implemented")))
            }
            None => Ok(()),
        }
    }
}

fn check_choices(parameter: &Parameter, value: &Json) -> std::result::Result<(), String> {
    let name = parameter.name;
    match (parameter.kind, value) {
        (Kind::Choice(choices), Json::String(text)) if !choices.contains(&text.as_str()) => {
            Err(format!("value of {name} must be one of: {}, got: {text}", choices.join(", ")))
        }
        (Kind::List(Kind::Choice(choices)), Json::Array(items)) => {
            let texts = items.iter().filter_map(Json::as_str);
            let strays: Vec<_> = texts.filter(|text| !choices.contains(text)).collect();
            if strays.is_empty() {
                return Ok(());
            }
            Err(format!(
                "value of {name} must be one or more of: {}. Got no match for: {}",
                choices.join(", "),
                strays.join(", ")
            ))
        }
        _ => Ok(()),
    }
}

fn sorted<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names.join(", ")
}
