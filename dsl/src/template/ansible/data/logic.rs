//! Truth, choice and presence.

use crate::template::legacy::class_name;
use crate::template::{Accepts, Call, Function, Result, iterate};
use crate::value::{Missing, Value};

pub const FILTERS: &[Function] = &[
    Function::new("bool", to_bool).accepting(Accepts::Partial),
    Function::new("mandatory", mandatory).accepting(Accepts::Missing),
    Function::new("ternary", ternary).accepting(Accepts::Missing),
    Function::new("type_debug", type_debug).accepting(Accepts::Missing),
];

pub const TESTS: &[Function] = &[
    Function::new("all", |call| Ok((!has_item_that_is(false, call)?).into()))
        .accepting(Accepts::Partial),
    Function::new("any", |call| Ok(has_item_that_is(true, call)?.into()))
        .accepting(Accepts::Partial),
    Function::new("falsy", |call| Ok((!is_truthy(call)?).into())).accepting(Accepts::Partial),
    Function::new("truthy", |call| Ok(is_truthy(call)?.into())).accepting(Accepts::Partial),
];

/// Stricter than an option's boolean: `y` and `t` are false.
fn to_bool(call: &Call) -> Result<Value> {
    call.arguments([])?;
    Ok(match call.input {
        Value::Null if call.renderer.release().filters_keep_none => Value::Null,
        Value::Str(text) => {
            ["yes", "on", "true", "1"].iter().any(|word| text.eq_ignore_ascii_case(word)).into()
        }
        other => (other.as_float() == Some(1.0)).into(),
    })
}

/// The value that is not chosen may be undefined.
fn ternary(call: &Call) -> Result<Value> {
    let [yes, no, neither] = call.arguments(["true_val", "false_val", "none_val"])?;
    let (yes, no) = (yes.required()?, no.required()?);
    let chosen = match (call.input.present()?, neither.given()) {
        (Value::Null, Some(neither)) => neither,
        (condition, _) if condition.is_truthy() => yes,
        _ => no,
    };
    Ok(chosen.clone())
}

fn mandatory(call: &Call) -> Result<Value> {
    let [message] = call.arguments(["msg"])?;
    let Value::Missing(missing) = call.input else { return Ok(call.input.clone()) };
    let Missing::Undefined(reason) = &**missing else { return Ok(call.input.clone()) };
    if let Some(message) = message.given() {
        return Err(message.present()?.to_string().into());
    }
    // The reason quotes the missing name last.
    let name = reason.rsplit('\'').nth(1).map(|name| format!("'{name}' ")).unwrap_or_default();
    let gap = if call.renderer.release().reworded_filter_errors { "" } else { " " };
    Err(format!("Mandatory variable {name}{gap}not defined.").into())
}

fn type_debug(call: &Call) -> Result<Value> {
    call.arguments([])?;
    let value = if call.input.is_undefined() { call.input } else { call.input.present()? };
    let is_own = call.renderer.release().shows_own_classes;
    Ok(if is_own { class_name(value) } else { value.type_name() }.into())
}

/// Items after the first that decides are not looked at.
fn has_item_that_is(truth: bool, call: &Call) -> Result<bool> {
    call.arguments([])?;
    for item in iterate(call.input)?.iter() {
        if item.present()?.is_truthy() == truth {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_truthy(call: &Call) -> Result<bool> {
    let [convert] = call.arguments(["convert_bool"])?;
    let spelled = call.input.to_flag().filter(|_| convert.flag_or(false));
    Ok(spelled.unwrap_or_else(|| call.input.is_truthy()))
}
