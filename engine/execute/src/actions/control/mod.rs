//! The actions that need no host: they read and change the state of the run.

mod argument_spec;
mod include_vars;

mod messages;
mod pause;
mod variables;

use dsl::value::Map;
use engine_core::{Property, Result};

use super::{Action, Run};
use crate::inventory;
use crate::step::Step;

macro_rules! on_controller {
    ($name:literal, $run:expr, [$($property:ident),*]) => {
        Action {
            name: $name,
            run: Run::OnController(|step| Box::pin(async move { $run(step) })),
            properties: &[$(Property::$property),*],
            conditions: &[],
        }
    };
}

pub(super) const ACTIONS: &[Action] = &[
    on_controller!("debug", messages::debug, [PrintsMessage]),
    on_controller!("set_fact", variables::set_fact, [SetsVariables]),
    Action { conditions: &["that"], ..on_controller!("assert", messages::assert, [Guards]) },
    on_controller!("fail", messages::fail, [Guards]),
    on_controller!("include_vars", include_vars::run, [ChangesHosts, LoadsVariables]),
    on_controller!("set_stats", variables::set_stats, [SetsStats]),
    on_controller!("group_by", group_by, [ChangesHosts]),
    on_controller!("add_host", add_host, [AddsHost, ChangesHosts, ForThePlay]),
    on_controller!("validate_argument_spec", argument_spec::run, [Guards]),
    Action {
        name: "pause",
        run: Run::OnController(|step| Box::pin(pause::run(step))),
        properties: &[Property::ForThePlay, Property::Prompts],
        conditions: &[],
    },
];

fn add_host(step: &Step) -> Result<Map> {
    inventory::add_host(step, &step.args)
}

fn group_by(step: &Step) -> Result<Map> {
    messages::refuse_unknown(step, &["key", "parents"])?;
    inventory::group_by(step, &step.args)
}
