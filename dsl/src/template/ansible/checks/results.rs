//! Tests of a registered result.

use crate::diagnostic::Diagnostic;
use crate::template::{Accepts, Call, Function, Result};
use crate::value::Value;

pub const TESTS: &[Function] = &[
    test("change", changed),
    test("changed", changed),
    test("failed", failed),
    test("failure", failed),
    test("finished", |call| job_has(call, "finished")),
    test("reachable", |call| Ok((!is_set(call, "unreachable")?).into())),
    test("skip", skipped),
    test("skipped", skipped),
    test("started", |call| job_has(call, "started")),
    test("succeeded", succeeded),
    test("success", succeeded),
    test("successful", succeeded),
    test("timedout", timed_out),
    test("unreachable", |call| Ok(is_set(call, "unreachable")?.into())),
];

/// Each test reads one key, so the rest of a large result is not walked.
const fn test(name: &'static str, run: fn(&Call) -> Result<Value>) -> Function {
    Function::new(name, run).accepting(Accepts::Partial)
}

fn field(call: &Call, key: &str) -> Result<Option<Value>> {
    call.arguments([])?;
    if !call.input.is_mapping() {
        return Err(format!("The '{key}' test expects a dictionary").into());
    }
    call.input.entry(&key.into()).map(|value| value.present().cloned()).transpose()
}

fn is_set(call: &Call, key: &str) -> Result<bool> {
    Ok(field(call, key)?.is_some_and(|value| value.is_truthy()))
}

fn has_set(result: &Value, key: &str) -> bool {
    result.get(key).is_some_and(Value::is_truthy)
}

fn failed(call: &Call) -> Result<Value> {
    Ok(is_set(call, "failed")?.into())
}

fn succeeded(call: &Call) -> Result<Value> {
    Ok((!is_set(call, "failed")?).into())
}

fn skipped(call: &Call) -> Result<Value> {
    Ok(is_set(call, "skipped")?.into())
}

/// A result with no verdict of its own has changed if one of its loop items has.
fn changed(call: &Call) -> Result<Value> {
    if let Some(verdict) = field(call, "changed")? {
        return Ok(verdict.is_truthy().into());
    }
    let items = field(call, "results")?.unwrap_or_default();
    Ok(items.as_list().unwrap_or_default().iter().any(|item| has_set(item, "changed")).into())
}

fn timed_out(call: &Call) -> Result<Value> {
    Ok(field(call, "timedout")?.is_some_and(|details| has_set(&details, "period")).into())
}

/// A task that is no job has both started and finished.
fn job_has(call: &Call, stage: &str) -> Result<Value> {
    let reached = field(call, stage)?;
    if reached.is_none() {
        let cause = "expects an async task, but a non-async task was tested";
        call.renderer.loader().warn(Diagnostic::new(format!("The '{stage}' test {cause}")));
    }
    Ok(reached.is_none_or(|flag| flag.is_truthy()).into())
}
