//! `lookup` and `query`.

use itertools::Itertools;

use crate::spelling::short_name;
use crate::template::finish::{Marks, Stage, finish, finish_marking};
use crate::template::live::Live;
use crate::template::{Call, Error, Renderer, Result, python, session};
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
        _ if takes_missing_parts(call, &name) => with_missing_parts(term, call.renderer),
        // A key of a map is not rendered until it is a term.
        _ => call.renderer.render(&finish(term, call.renderer.last_stage())?),
    };
    let terms = terms.iter().map(term).collect::<Result<Vec<_>>>()?;
    let errors = call.keyword("errors").given().map(python::text).transpose()?;
    let found = call.renderer.lookup_lazily(&name, &terms, &options(call, &name)?);
    // Nothing excuses a render that has passed a limit or its deadline.
    session::spend(1)?;
    match (found, errors.as_deref()) {
        (Ok(found), _) if call.renderer.release().lookups_drop_trust => {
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

fn takes_missing_parts(call: &Call, lookup: &str) -> bool {
    call.renderer.release().lazy_variables && call.renderer.plugins().takes_missing_parts(lookup)
}

/// The term and its items are there, but what they hold may be missing.
fn with_missing_parts(term: &Value, renderer: &Renderer) -> Result<Value> {
    let term = finish_marking(term, renderer.last_stage(), Some(&mut Marks::Kept))?;
    let term = renderer.render_lenient(&term);
    term.spread().iter().try_for_each(|item| item.present().map(drop))?;
    Ok(term)
}

/// `template_vars`, whose lists and maps the template renders as it reads them.
fn as_variables(map: &Value, stage: Stage) -> Result<Value> {
    let variable = |(name, value): (&Value, &Value)| {
        let value = match Live::identify(value.clone()) {
            object @ Value::Object(_) => object,
            other => finish(&other, stage)?,
        };
        Ok((name.clone(), value))
    };
    let entries = python::entries(map)?;
    let given = entries.iter().filter(|(_, value)| !value.is_omitted());
    given.map(variable).collect::<Result<Map>>().map(Value::from)
}

fn options(call: &Call, lookup: &str) -> Result<Map> {
    let is_lazy = || {
        call.renderer.release().lazy_variables
            && !call.renderer.plugins().replaces("lookup", lookup)
    };
    let (mut options, stage) = (Map::default(), call.renderer.last_stage());
    for (key, value) in call.named.iter() {
        let finished = match (short_name(lookup), key.as_str()) {
            (_, Some("wantlist" | "errors")) => continue,
            ("template", Some("template_vars")) if value.type_name() == "dict" && is_lazy() => {
                as_variables(value, stage)
            }
            // `default=undef()` makes a lookup strict, and `default=omit` is its answer.
            ("env" | "vars", Some("default")) => finish(value, Stage::Decrypted),
            _ if value.is_omitted() => continue,
            ("first_found", _) | (_, Some("default")) => finish(value, Stage::Decrypted),
            _ if takes_missing_parts(call, lookup) => {
                finish_marking(value.present()?, stage, Some(&mut Marks::Kept))
            }
            _ => finish(value, stage),
        };
        options.insert(key.clone(), finished?);
    }
    Ok(options)
}
