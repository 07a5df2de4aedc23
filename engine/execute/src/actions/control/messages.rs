//! `debug`, `assert` and `fail`.

use dsl::map;
use dsl::model::Written;
use dsl::spelling::short_name;
use dsl::template::ErrorKind;
use dsl::value::{Map, Text, Trust, Value};
use engine_core::events::Detail;
use engine_core::{Fault, Result};

use crate::step::{Step, sole_expression, warn_of_delimiters};

pub fn debug(step: &Step) -> Result<Map> {
    refuse_unknown(step, &["msg", "var", "verbosity"])?;
    if step.args.contains_key("msg") && step.args.contains_key("var") {
        return Err(Fault::failed("parameters are mutually exclusive: msg|var"));
    }
    let threshold =
        step.given("verbosity").map_or(Some(0), |level| level.to_string().parse::<i64>().ok());
    let threshold =
        threshold.ok_or_else(|| Fault::failed("argument 'verbosity' must be an int"))?;
    if threshold > step.verbosity.into() {
        return Ok(map! { "skipped" => true, "skipped_reason" => "Verbosity threshold not met." });
    }
    step.set_detail(Detail::Always);
    let mut result = match step.given("var").filter(|var| var.is_truthy()) {
        Some(Value::Str(expression)) => map! { expression => evaluate(step, expression)? },
        Some(other) if step.settings().release().debug_checks_var => {
            return Err(Fault::failed(format!(
                "argument 'var' is of type {}: '{other}' is not a string and conversion is not allowed",
                other.type_name()
            )));
        }
        Some(other) => map! { format!("<class '{}'>", other.type_name()) => other.clone() },
        None => {
            map! { "msg" => step.args.get("msg").cloned().unwrap_or_else(|| "Hello world!".into()) }
        }
    };
    // The variable may be named `failed`.
    result.insert("failed".into(), false.into());
    Ok(result)
}

/// The value of `var`, with a description in place of each part that has none.
fn evaluate(step: &Step, expression: &Text) -> Result<Value> {
    // A name that a template put together is not trusted, but a bare path runs no code. One that is
    // data from end to end would let a host choose what is shown.
    let written = step.task.arguments.named.get("var").and_then(Value::as_text);
    let is_composed = written.is_some_and(|it| it.is_template() && sole_expression(it).is_none());
    let is_path = (is_composed || !step.settings().release().debug_checks_var)
        && expression
            .chars()
            .all(|character| character.is_alphanumeric() || "_.[]'\"- ".contains(character));
    let expression =
        if is_path { expression.clone().with_trust(Trust::User) } else { expression.clone() };
    let error = match step.renderer.expression(&expression) {
        Ok(value) if value.is_omitted() => {
            step.warn("The value of `var` could not be omitted, so a placeholder is shown.");
            return Ok("<<Omit>>".into());
        }
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    if !step.settings().release().marks_errors_in_place
        && (error.kind == ErrorKind::Undefined || expression.trust() == Trust::Data)
    {
        return Ok("VARIABLE IS NOT DEFINED!".into());
    }
    let marked = step.renderer.expression_lenient(&expression);
    let marked = marked.map_err(|error| {
        Fault::broken(format!("Error while resolving `var` expression: {error}"))
    })?;
    if !step.no_log {
        step.warn(format!("Encountered a template error: {error}"));
    }
    Ok(step.renderer.render_marked(&marked))
}

pub fn assert(step: &Step) -> Result<Map> {
    refuse_unknown(step, &["fail_msg", "msg", "quiet", "success_msg", "that"])?;
    let that =
        step.args.get("that").ok_or_else(|| Fault::failed("missing required arguments: that"))?;
    let failure = message(step, &["fail_msg", "msg"], "Assertion failed")?;
    let success = message(step, &["success_msg"], "All assertions passed")?;
    if !step.flag_or("quiet", false)? {
        step.set_detail(Detail::Always);
    }
    // One template may stand for a whole list of conditions.
    let listed = that
        .as_text()
        .filter(|text| text.starts_with("{{"))
        .and_then(|_| step.renderer.render(that).ok());
    let that = listed.as_ref().filter(|listed| listed.as_list().is_some()).unwrap_or(that);
    for condition in that.spread() {
        let written = Written { value: condition.clone(), span: step.task.span.clone() };
        if !step.no_log {
            warn_of_delimiters(step.loader(), &written);
        }
        if !written.holds(&step.renderer)? {
            let assertion = condition.with_trust(Trust::Data);
            return Ok(
                map! { "failed" => true, "evaluated_to" => false, "assertion" => assertion, "msg" => failure },
            );
        }
    }
    Ok(map! { "changed" => false, "msg" => success })
}

fn message(step: &Step, names: &[&str], default: &str) -> Result<Value> {
    let given = names.iter().find_map(|name| step.given(name));
    let Some(message) = given else { return Ok(default.into()) };
    if message.spread().iter().all(|line| line.as_str().is_some()) {
        return Ok(message.clone());
    }
    let (name, found) = (names[0], message.type_name());
    Err(Fault::failed(format!(
        "argument '{name}' is of type {found}: a string or list of strings is required"
    )))
}

pub fn fail(step: &Step) -> Result<Map> {
    refuse_unknown(step, &["msg"])?;
    let message =
        step.args.get("msg").cloned().unwrap_or_else(|| "Failed as requested from task".into());
    Ok(map! { "failed" => true, "msg" => message })
}

/// For the actions whose arguments are values of any type, which must not pass through JSON.
pub fn refuse_unknown(step: &Step, known: &[&str]) -> Result<()> {
    match step.args.keys().find(|name| name.as_str().is_none_or(|name| !known.contains(&name))) {
        Some(name) => Err(Fault::failed(format!(
            "Unsupported parameters for ({}) module: {name}. Supported parameters include: {}.",
            short_name(&step.module),
            known.join(", ")
        ))),
        None => Ok(()),
    }
}
