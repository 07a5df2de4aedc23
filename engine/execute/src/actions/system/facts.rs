//! `gather_facts`: `setup`, or the modules that the user has put in its place.

use std::time::Duration;

use dsl::map;
use dsl::settings::ansible;
use dsl::spelling::short_name;
use dsl::value::{ListMerge, Map, MapMerge, Value, merge};
use engine_core::events::Detail;
use engine_core::{Effect, Fault, Result};
use futures_util::future::join_all;
use wire::module::Reply;

use super::with_defaults;
use crate::executor::Executor;
use crate::step::Step;

const SETUP: &str = "ansible.legacy.setup";
const ONLY_FOR_SETUP: [&str; 3] = ["filter", "gather_subset", "gather_timeout"];

pub async fn gather(step: &Step, host: &Executor<'_>) -> Result<Map> {
    step.set_detail(Detail::Never);
    if step.renderer.variable("ansible_network_os")?.is_some_and(|name| name.is_truthy()) {
        let reason = "the facts of a network device are not implemented";
        return host.settle(Reply::Declined(reason.into())).await;
    }
    let modules = modules(step)?;
    let parallel = step.args.get("parallel").cloned();
    let parallel = parallel.or(step.renderer.variable("ansible_facts_parallel")?);
    let mut results = Vec::new();
    if parallel.and_then(|flag| flag.to_flag()).unwrap_or(modules.len() > 1) {
        results = join_all(modules.iter().map(|module| run_in_time(step, host, module))).await;
    } else {
        for module in &modules {
            results.push(run(step, host, module).await);
        }
    }
    let result = combine(&modules, results.into_iter().collect::<Result<_>>()?)?;
    // `gathering = smart` goes by this mark, in a fact cache too.
    step.effect(Effect::Facts(map! { "_ansible_facts_gathered" => true }));
    Ok(result)
}

fn modules(step: &Step) -> Result<Vec<String>> {
    let names = match step.renderer.variable("ansible_facts_modules")? {
        Some(Value::List(names)) => names.iter().map(Value::to_string).collect(),
        Some(names) => names.to_string().split(',').map(|name| name.trim().into()).collect(),
        None => step.settings().list(&ansible::FACTS_MODULES),
    };
    Ok(names.into_iter().map(|name| if name == "smart" { SETUP.into() } else { name }).collect())
}

async fn run(step: &Step, host: &Executor<'_>, module: &str) -> Result<Map> {
    let mut args = step.args.clone();
    args.retain(|name, value| {
        let name = name.as_str().unwrap_or_default();
        let is_understood = short_name(module) == "setup" || !ONLY_FOR_SETUP.contains(&name);
        is_understood && name != "parallel" && !value.is_null()
    });
    host.run_module(module, &with_defaults(host, module, args)?).await
}

/// Only `setup` keeps to `gather_timeout` by itself.
async fn run_in_time(step: &Step, host: &Executor<'_>, module: &str) -> Result<Map> {
    let seconds = step.args.get("gather_timeout").and_then(|it| it.to_string().parse().ok());
    let Some(seconds) = seconds.filter(|_| short_name(module) != "setup") else {
        return run(step, host, module).await;
    };
    let timed = tokio::time::timeout(Duration::from_secs(seconds), run(step, host, module)).await;
    timed.unwrap_or_else(|_| Ok(map! { "failed" => true, "msg" => "Timeout exceeded" }))
}

fn combine(modules: &[String], results: Vec<Map>) -> Result<Map> {
    let (mut facts, mut failed, mut skipped) = (Map::default(), Map::default(), Map::default());
    let mut warnings = Vec::new();
    for (module, result) in modules.iter().zip(results) {
        let is = |key| result.get(key).is_some_and(Value::is_truthy);
        warnings
            .extend_from_slice(result.get("warnings").and_then(Value::as_list).unwrap_or_default());
        if is("failed") {
            failed.insert(module.as_str().into(), result.into());
        } else if is("skipped") {
            skipped.insert(module.as_str().into(), result.into());
        } else if let Some(more) = result.get("ansible_facts").and_then(Value::as_map) {
            merge(&mut facts, more, MapMerge::Recursive, ListMerge::AppendRemovingPresent);
        }
    }
    let names = |results: &Map| results.keys().map(Value::to_string).collect::<Vec<_>>().join(", ");
    if !failed.is_empty() {
        let message = format!("The following modules failed to execute: {}.", names(&failed));
        return Err(Fault::failed(message)
            .with("failed_modules", failed)
            .with("ansible_facts", facts));
    }
    let mut result = map! { "changed" => false, "ansible_facts" => facts };
    if !warnings.is_empty() {
        result.insert("warnings".into(), warnings.into());
    }
    if !skipped.is_empty() {
        result.extend(map! {
            "msg" => format!("The following modules were skipped: {}.", names(&skipped)),
            "skipped" => skipped.len() == modules.len(),
            "skipped_modules" => skipped,
        });
    }
    Ok(result)
}
