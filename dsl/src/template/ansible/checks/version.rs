//! The `version` test.

use std::cmp::Ordering;

use super::version_schemes::{loose, pep440, semantic, strict};
use crate::template::{Call, Function, Result};
use crate::value::Value;

pub const TESTS: &[Function] =
    &[Function::new("version", version), Function::new("version_compare", version)];

fn version(call: &Call) -> Result<Value> {
    let [other, operator, is_strict, scheme] =
        call.arguments(["version", "operator", "strict", "version_type"])?;
    let other = other.required()?;
    if is_strict.given().is_some() && scheme.given().is_some() {
        return Err("Cannot specify both 'strict' and 'version_type'".into());
    }
    if !call.input.is_truthy() {
        return Err("Input version value cannot be empty".into());
    }
    if !other.is_truthy() {
        return Err("Version parameter to compare against cannot be empty".into());
    }
    let holds = relation(operator.str_or("eq")?)?;
    let scheme = scheme.str_or(if is_strict.flag_or(false) { "strict" } else { "loose" })?;
    Ok(holds(compare(scheme, &call.input.to_string(), &other.to_string())?).into())
}

fn relation(operator: &str) -> Result<fn(Ordering) -> bool> {
    Ok(match operator {
        "==" | "=" | "eq" => Ordering::is_eq,
        "!=" | "<>" | "ne" => Ordering::is_ne,
        "<" | "lt" => Ordering::is_lt,
        "<=" | "le" => Ordering::is_le,
        ">" | "gt" => Ordering::is_gt,
        ">=" | "ge" => Ordering::is_ge,
        _ => {
            let known = "==, =, eq, <, lt, <=, le, >, gt, >=, ge, !=, <>, ne";
            return Err(
                format!("Invalid operator type ({operator}). Must be one of {known}").into()
            );
        }
    })
}

fn compare(scheme: &str, a: &str, b: &str) -> Result<Ordering> {
    fn by<K: Ord>(key: fn(&str) -> Option<K>, a: &str, b: &str) -> Result<Ordering> {
        let read = |text| key(text).ok_or_else(|| format!("invalid version number '{text}'"));
        Ok(read(a)?.cmp(&read(b)?))
    }
    let order = match scheme {
        "loose" => loose(a, b),
        "strict" => by(strict, a, b),
        "semver" | "semantic" => by(semantic, a, b),
        "pep440" => by(pep440, a, b),
        _ => {
            let known = "loose, strict, semver, semantic, pep440";
            return Err(format!("Invalid version type ({scheme}). Must be one of {known}").into());
        }
    };
    order.map_err(|cause| format!("Version comparison failed: {cause}").into())
}
