//! `setup`: gathers the chosen subsets of facts, side by side where one has to wait.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::Duration;

use pycompat::fnmatch;
use serde_json::Value as Json;
use wire::arguments;
use wire::module::{Object, Outcome, Property, Result};

use super::subsets::{self, Collector, Pace, Request};
use crate::context::Context;
use crate::module::Run;
use crate::support::probe;

arguments! {
    pub struct Setup {
        gather_subset: Vec<String> = ["all"],
        gather_timeout: i64 = 10,
        filter: Vec<String> = [],
        fact_path: PathBuf = "/etc/ansible/facts.d",
    }
}

impl Run for Setup {
    const PROPERTIES: &[Property] = &[
        Property::CheckMode,
        Property::Converges,
        Property::OnlyReads,
        Property::ReturnsFacts,
        Property::GathersFacts,
    ];

    fn run(mut self, context: &Context) -> Result<Outcome> {
        if self.gather_subset.is_empty() {
            self.gather_subset.push("all".into());
        }
        let gathered = self.gather(context, &subsets::select(&self.gather_subset)?);
        let named = gathered.into_iter().flat_map(probe::entries);
        let mut facts: Object = named.map(|(name, value)| (full_name(&name), value)).collect();
        facts.insert("gather_subset".into(), self.gather_subset.clone().into());
        facts.insert("module_setup".into(), true.into());
        let python = facts.get("ansible_python").map(|python| python["executable"].clone());
        let discovered = python.filter(|_| context.invocation.interpreter.is_none());
        facts.extend(discovered.map(|path| ("discovered_interpreter_python".into(), path)));
        facts.retain(|name, _| is_wanted(name, &self.filter));
        facts.sort_keys();

        let mut outcome = Outcome::new(false);
        outcome.keys.insert("ansible_facts".into(), facts.into());
        Ok(outcome)
    }
}

impl Setup {
    fn gather(&self, context: &Context, collectors: &[&Collector]) -> Vec<Json> {
        let timeout = Duration::from_secs(self.gather_timeout.max(1).unsigned_abs());
        let collect = |collector: &Collector, context: &Context| {
            collector.collect(&Request { context, timeout, fact_path: &self.fact_path })
        };
        let (invocation, caller) = (context.invocation, context.caller);
        let cancelled = AtomicBool::new(false);
        let aside = |collector| collect(collector, &Context::new(invocation, caller, &cancelled));
        thread::scope(|scope| {
            let (mut started, mut inline) = (Vec::new(), Vec::new());
            for &collector in collectors {
                let spawn = || thread::Builder::new().spawn_scoped(scope, || aside(collector)).ok();
                match (collector.pace == Pace::Waits).then(spawn).flatten() {
                    Some(thread) => started.push(thread),
                    None => inline.push(collector),
                }
            }
            let mut facts: Vec<_> = inline.iter().map(|it| collect(it, context)).collect();
            for thread in started {
                facts.push(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            facts
        })
    }
}

fn full_name(name: &str) -> String {
    let is_foreign = name.starts_with("facter_") || name.starts_with("ohai_");
    format!("{}{}", if is_foreign { "" } else { "ansible_" }, name.replace('-', "_"))
}

/// A pattern may leave out the `ansible_` of a name.
fn is_wanted(name: &str, filter: &[String]) -> bool {
    let matches = |pattern: &String| {
        pattern.is_empty()
            || fnmatch::matches(name, pattern)
            || fnmatch::matches(name, &format!("ansible_{pattern}"))
    };
    filter.is_empty() || filter.iter().any(matches)
}
