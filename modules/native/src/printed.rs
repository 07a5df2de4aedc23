//! Turns what a module printed into its result.

use serde_json::{Value as Json, json};
use wire::module::Object;

use crate::context::Context;
use crate::process::Output;

/// The first JSON object that starts a line. Profiles and libraries print around it.
pub fn read_result(context: &Context, output: &Output) -> Object {
    let mut result = read_stdout(context, output);
    if context.invocation.in_job && !output.stderr.is_empty() {
        result.insert("stderr".into(), json!(output.stderr));
    }
    result
}

fn read_stdout(context: &Context, output: &Output) -> Object {
    match parse(&output.stdout) {
        Ok((mut result, junk)) => {
            if !junk.is_empty() && !context.invocation.no_log {
                context.warn(format!("Module invocation had junk after the JSON data: {junk}"));
            }
            flatten_messages(&mut result);
            result
        }
        Err(cause) => {
            let cause = if output.truncated { "the output is too long".into() } else { cause };
            let keys = [
                ("module_stdout", json!(output.stdout)),
                ("module_stderr", json!(output.stderr)),
                ("rc", json!(output.rc)),
            ];
            let keys = keys.into_iter().map(|(key, value)| (key.into(), value)).collect();
            let message = if context.behaviours().reworded_module_errors {
                format!("Module result deserialization failed: {cause}")
            } else {
                format!("MODULE FAILURE: {cause}\nSee stdout/stderr for the exact error")
            };
            failure(message, keys)
        }
    }
}

pub fn failure(message: String, mut keys: Object) -> Object {
    keys.insert("failed".into(), true.into());
    keys.insert("msg".into(), message.into());
    keys
}

pub fn add_warnings(result: &mut Object, warnings: Vec<String>) {
    if !warnings.is_empty()
        && let Json::Array(all) = result.entry("warnings").or_insert(json!([]))
    {
        all.extend(warnings.into_iter().map(Json::from));
    }
}

fn parse(printed: &str) -> Result<(Object, &str), String> {
    let before =
        printed.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with('{'));
    let rest = &printed[before.map(str::len).sum::<usize>()..];
    match (!rest.is_empty()).then(|| pycompat::json::parse_start(rest)).transpose()? {
        Some((Json::Object(result), junk)) => Ok((result, junk.trim())),
        _ => Err("No start of json char found".into()),
    }
}

/// ansible-core 2.19 sends errors, warnings and deprecations as structures. Playbooks see text.
pub fn flatten_messages(result: &mut Object) {
    result.values_mut().for_each(unwrap_tags);
    let text_of = |summary: &Json| summary.pointer("/event/msg").cloned();
    if let Some(message) = result.get("exception").and_then(|it| with_causes(it.get("event")?)) {
        let traceback = result["exception"].pointer("/event/formatted_traceback").cloned();
        result["exception"] = traceback.unwrap_or("(traceback unavailable)".into());
        result.entry("msg").or_insert(format!("Task failed: Module failed: {message}").into());
    }
    for warning in listed(result, "warnings") {
        *warning = text_of(warning).unwrap_or(warning.take());
    }
    for notice in listed(result, "deprecations") {
        if let Some(message) = text_of(notice) {
            let when = if notice["date"].is_null() { "version" } else { "date" };
            let collection = notice.pointer("/deprecator/resolved_name");
            *notice = json!({ "msg": message, when: notice[when], "collection_name": collection });
        }
    }
}

/// The message of an error, and those of its causes that it does not end with already.
fn with_causes(event: &Json) -> Option<String> {
    let message = event["msg"].as_str()?;
    let chain = Some(&event["chain"]).filter(|chain| chain["follow"] == true);
    Some(match chain.and_then(|chain| with_causes(&chain["event"])) {
        Some(cause) if !message.ends_with(&cause) => {
            format!("{}: {cause}", message.trim_end_matches(['.', ' ']))
        }
        _ => message.into(),
    })
}

/// A value that a module has marked, as deprecated for example, comes in a wrapper. So does a date.
fn unwrap_tags(value: &mut Json) {
    if value.get("__ansible_type").is_some()
        && let Some(inner) =
            ["value", "iso8601"].iter().find_map(|key| value.get_mut(key).map(Json::take))
    {
        *value = inner;
    }
    match value {
        Json::Array(items) => items.iter_mut().for_each(unwrap_tags),
        Json::Object(fields) => fields.values_mut().for_each(unwrap_tags),
        _ => {}
    }
}

fn listed<'a>(result: &'a mut Object, key: &str) -> impl Iterator<Item = &'a mut Json> {
    result.get_mut(key).and_then(Json::as_array_mut).into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_is_found_among_junk() {
        let (result, junk) = parse("motd: {\n {\"a\":\n1}\nbye é\n").unwrap();
        assert_eq!((Json::from(result), junk), (json!({ "a": 1 }), "bye é"));
        assert_eq!(parse("nothing\n").unwrap_err(), "No start of json char found");
        assert!(parse("{\"a\":").is_err());
    }

    #[test]
    fn structured_messages_become_text() {
        let printed = r#"{"exception": {"event": {"msg": "boom.", "chain": {"follow": true, "event":
                {"msg": "full", "chain": {"follow": false, "event": {"msg": "handled"}}}}}},
            "warnings": [{"event": {"msg": "new"}}, "plain"],
            "deprecations": [{"event": {"msg": "old"}, "version": "9", "deprecator": {"resolved_name": "a.b"}}]}"#;
        let (mut result, _) = parse(printed).unwrap();
        flatten_messages(&mut result);
        let expected = json!({
            "exception": "(traceback unavailable)",
            "msg": "Task failed: Module failed: boom: full",
            "warnings": ["new", "plain"],
            "deprecations": [{ "msg": "old", "version": "9", "collection_name": "a.b" }],
        });
        assert_eq!(Json::from(result), expected);
    }
}
