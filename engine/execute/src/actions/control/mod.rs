//! The actions that need no host: they read and change the state of the run.

mod argument_spec;
mod include_vars;
mod inventory;
mod messages;
mod pause;
mod variables;

use engine_core::Property;

use super::{Action, Run};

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
    Action { conditions: &["that"], ..on_controller!("assert", messages::assert, []) },
    on_controller!("fail", messages::fail, []),
    on_controller!("include_vars", include_vars::run, []),
    on_controller!("set_stats", variables::set_stats, []),
    on_controller!("group_by", inventory::group_by, []),
    on_controller!("add_host", inventory::add_host, [ForThePlay]),
    on_controller!("validate_argument_spec", argument_spec::run, []),
    Action {
        name: "pause",
        run: Run::OnController(|step| Box::pin(pause::run(step))),
        properties: &[Property::ForThePlay, Property::Prompts],
        conditions: &[],
    },
];
