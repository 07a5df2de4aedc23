//! The actions that choose a module for the host, or wait for the host.

mod facts;
mod managers;
mod reboot;
mod wait;

use dsl::spelling::short_name;
use dsl::value::Map;
use engine_core::{Fault, Result};
use wire::arguments::{Field, Spec};

use super::Action;
use crate::executor::Executor;
use crate::step::Step;

pub(super) const ACTIONS: &[Action] = &[
    on_host!("gather_facts", facts::gather, [GathersFacts, OnlyCalls]),
    on_host!("package", managers::package, [OnlyCalls, TakesAsync]),
    on_host!("reboot", reboot::run, [ActsOutside]),
    on_host!("service", managers::service, [OnlyCalls, TakesAsync]),
    on_host!("wait_for_connection", wait::for_connection, [AwaitsHost]),
];

/// The arguments for a module that runs in the task's place, over that module's own defaults.
fn with_defaults(host: &Executor<'_>, module: &str, args: Map) -> Result<Map> {
    let mut all = host.module_defaults(module)?;
    all.extend(args);
    Ok(all)
}

/// An action words the refusal of an unknown option differently from a module.
fn parse_args<T: Field>(step: &Step) -> Result<T> {
    let parameters = Spec::of::<T>().parameters;
    let is_known =
        |name: &str| parameters.iter().any(|it| it.name == name || it.aliases.contains(&name));
    let names = step.args.keys().map(ToString::to_string);
    let unknown: Vec<_> = names.filter(|name| !is_known(name)).collect();
    if unknown.is_empty() {
        return step.parse_args();
    }
    let action = short_name(&step.module);
    Err(Fault::failed(format!("Invalid options for {action}: {}", unknown.join(","))))
}
