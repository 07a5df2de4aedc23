//! The lookups that read variables, the environment and the inventory.

use dsl::inventory::Inventory;
use dsl::template::{Error, ErrorKind, Recorder, Result};
use dsl::value::{Text, Value};
use pycompat::regex::Regex;

use super::request::Request;

pub fn env(request: &Request) -> Result<Vec<Value>> {
    request.each(|term| {
        let name = term.split_whitespace().next().ok_or("the variable's name is empty")?;
        Recorder::note_environment(name);
        let set = request.renderer.settings().environment().variable(name);
        match (set, request.option("default").given()) {
            (None, Some(default)) if default.is_undefined() => {
                Err(Error::undefined(format!("The environment variable '{name}' is not set.")))
            }
            (None, Some(default)) => default.present().cloned(),
            _ => Ok(set.unwrap_or_default().into()),
        }
    })
}

pub fn vars(request: &Request) -> Result<Vec<Value>> {
    let default = request.option("default").given();
    let is_lazy = request.renderer.release().lazy_variables;
    let value = |name: &Text| match (request.renderer.variable_lazily(name), default) {
        (Ok(Some(value)), _) => Ok(value),
        (Ok(None), Some(default)) => default.present().cloned(),
        (Ok(None), None) => Err(Error::undefined(request.worded(
            format!("No variable named '{name}' was found."),
            format!("No variable found with this name: {name}"),
        ))),
        (Err(Error { kind: ErrorKind::Undefined, .. }), Some(default)) if !is_lazy => {
            default.present().cloned()
        }
        (Err(error), _) => Err(error),
    };
    if let Some(term) = request.terms.iter().find(|term| term.as_text().is_none())
        && request.renderer.release().reworded_lookup_errors
    {
        return Err(format!("Variable name must be 'str' not '{}'.", term.type_name()).into());
    }
    identifiers(request)?.into_iter().map(value).collect()
}

pub fn varnames(request: &Request) -> Result<Vec<Value>> {
    let (names, mut found) = (request.renderer.variable_names(), Vec::new());
    for pattern in identifiers(request)? {
        let regex = Regex::new(pattern).map_err(|cause| {
            format!("Unable to use \"{pattern}\" as a search parameter: {cause}")
        })?;
        for name in &names {
            found.extend(regex.is_match(name)?.then(|| name.as_str().into()));
        }
    }
    Ok(found)
}

pub fn inventory_hostnames(request: &Request) -> Result<Vec<Value>> {
    let groups = request.renderer.variable("groups")?.unwrap_or_default();
    let inventory = Inventory::from_groups(groups.as_map().ok_or("there is no inventory yet")?)?;
    let patterns: Vec<&str> = request.texts()?.into_iter().map(Text::as_str).collect();
    let hosts = inventory.select_within(&patterns, None)?;
    Ok(hosts.into_iter().map(|host| inventory.name(host).as_str().into()).collect())
}

/// The terms, which name variables or settings.
pub fn identifiers<'a>(request: &Request<'a>) -> Result<Vec<&'a Text>> {
    let name = |term: &'a Value| {
        let fault = || format!("Invalid setting identifier, \"{term}\" is not a string").into();
        term.as_text().ok_or_else(fault)
    };
    request.terms.iter().map(name).collect()
}
