//! The keys to which Ansible gives a meaning in any module's result.

use std::sync::Arc;

use dsl::settings::ansible;
use dsl::value::{Map, Value};
use engine_core::Effect;

use super::verdict::Verdict;
use crate::executor::note_secrets;
use crate::step::Step;

pub(super) fn read(step: &Step, verdict: &mut Verdict) {
    let (result, effects) = (&mut verdict.result, &mut verdict.notes.effects);
    if let Some(Value::Map(facts)) = result.get("ansible_facts") {
        effects.push(Effect::Facts(Map::clone(facts)));
    }
    note_secrets(result);
    match step.settings().release().removes_inner_internal_keys {
        true => remove_internal_keys(result),
        false => result.retain(|key, _| !is_internal(key)),
    }
    if step.settings().release().invocation_on_request {
        let is_wanted =
            step.setting(&ansible::INJECT_INVOCATION).is_ok_and(|it| it.to_flag() == Some(true));
        verdict.notes.keeps_invocation = is_wanted;
        result.retain(|key, _| is_wanted || key.as_str() != Some("invocation"));
    }
    for (stream, lines) in [("stdout", "stdout_lines"), ("stderr", "stderr_lines")] {
        if let Some(Value::Str(text)) = result.get(stream).cloned() {
            result
                .entry(lines.into())
                .or_insert_with(|| pycompat::text::splitlines(&text).collect());
        }
    }
    if let Some(stats) = result.get("ansible_stats")
        && let Some(data) = stats.get("data").and_then(Value::as_map)
    {
        let flag = |name, default| stats.get(name).map_or(default, Value::is_truthy);
        let (per_host, aggregate) = (flag("per_host", false), flag("aggregate", true));
        effects.push(Effect::Stats { data: data.clone(), per_host, aggregate });
    }
    let is_hidden = step.no_log || verdict.notes.concealed;
    let listed = |key| result.get(key).and_then(Value::as_list).filter(|_| !is_hidden);
    listed("warnings").into_iter().flatten().for_each(|it| step.events.warn(it.to_string()));
    listed("deprecations").into_iter().flatten().for_each(|it| step.deprecate(announced(it)));
    let failed = result.get("rc").is_some_and(|rc| rc.to_string() != "0");
    result.entry("failed".into()).or_insert(failed.into());
}

/// An entry of `deprecations` as a sentence.
fn announced(notice: &Value) -> String {
    let field = |key| notice.get(key).filter(|value| value.is_truthy());
    let owner = field("collection_name").map(|name| format!(" from {name}")).unwrap_or_default();
    let end = match (field("version"), field("date")) {
        (Some(version), _) => format!(" It will be removed{owner} in version {version}."),
        (None, Some(date)) => format!(" It will be removed{owner} after {date}."),
        (None, None) => String::new(),
    };
    format!("{}{end}", field("msg").unwrap_or(notice))
}

fn remove_internal_keys(map: &mut Map) {
    map.retain(|key, _| !is_internal(key));
    map.values_mut().for_each(remove_within);
}

/// It looks first, so that what is shared with the host's facts is not copied for nothing.
fn remove_within(value: &mut Value) {
    match value {
        _ if !holds_internal_key(value) => {}
        Value::Map(map) => remove_internal_keys(Arc::make_mut(map)),
        Value::List(items) => Arc::make_mut(items).iter_mut().for_each(remove_within),
        _ => {}
    }
}

fn holds_internal_key(value: &Value) -> bool {
    match value {
        Value::Map(map) => map.iter().any(|(key, it)| is_internal(key) || holds_internal_key(it)),
        Value::List(items) => items.iter().any(holds_internal_key),
        _ => false,
    }
}

fn is_internal(key: &Value) -> bool {
    key.as_str().is_some_and(|key| key.starts_with("_ansible_"))
}
