//! `lookup` and `query`.

use itertools::Itertools;

use crate::spelling::short_name;
use crate::template::finish::{Stage, finish};
use crate::template::{Call, Error, Result, python, session};
use crate::value::{Map, Trust, Value};

pub fn query(call: &Call) -> Result<Value> {
    Ok(run(call)?.unwrap_or_default().into())
}

pub fn lookup(call: &Call) -> Result<Value> {
    if python::truth(&call.keyword("wantlist").or(false))? {
        return query(call);
    }
    Ok(match run(call)? {
        None => Value::Null,
        Some(mut found) if found.len() == 1 => found.remove(0),
        Some(found) if !found.is_empty() && found.iter().all(|it| it.as_text().is_some()) => {
            found.iter().join(",").into()
        }
        Some(found) => found.into(),
    })
}

/// What the lookup found, or nothing if it failed and `errors` excuses that.
fn run(call: &Call) -> Result<Option<Vec<Value>>> {
    let (name, terms) = call.positional.split_first().ok_or("a lookup needs a name")?;
    let name = python::text(name)?;
    let term = |term| match short_name(&name) {
        // It passes over the names that are undefined.
        "first_found" => finish(term, Stage::Decrypted),
        // A key of a map is not rendered until it is a term.
        _ => call.renderer.render(&finish(term, Stage::Result)?),
    };
    let terms = terms.iter().map(term).collect::<Result<Vec<_>>>()?;
    let errors = call.keyword("errors").given().map(python::text).transpose()?;
    match (call.renderer.lookup(&name, &terms, &options(call, &name)?), errors.as_deref()) {
        (Ok(found), _) if session::is_legacy() => {
            Ok(Some(found.iter().map(|value| value.with_trust(Trust::Data)).collect()))
        }
        (Ok(found), _) => Ok(Some(found)),
        (Err(error), _) if error == Error::unknown_lookup(&name) => Err(error),
        (Err(_), Some("ignore")) => Ok(None),
        (Err(error), Some("warn")) => {
            let warning =
                format!("An error occurred while running the lookup plugin '{name}': {error}");
            call.renderer.warn(warning);
            Ok(None)
        }
        (Err(error), _) => Err(error),
    }
}

fn options(call: &Call, lookup: &str) -> Result<Map> {
    let mut options = Map::default();
    for (key, value) in call.named.iter() {
        let stage = match (short_name(lookup), key.as_str()) {
            (_, Some("wantlist" | "errors")) => continue,
            // `default=undef()` makes a lookup strict, and `default=omit` is its answer.
            ("env" | "vars", Some("default")) => Stage::Decrypted,
            _ if value.is_omitted() => continue,
            ("first_found", _) | (_, Some("default")) => Stage::Decrypted,
            _ => Stage::Result,
        };
        options.insert(key.clone(), finish(value, stage)?);
    }
    Ok(options)
}
