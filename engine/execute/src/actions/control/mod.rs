//! The actions that need no host: they read and change the state of the run.

mod argument_spec;
mod include_vars;
mod inventory;
mod messages;
mod pause;
mod variables;

use std::future::ready;

use super::{Action, Run};

macro_rules! immediate {
    ($name:literal, $run:path) => {
        Action::new($name, Run::OnController(|step| Box::pin(ready($run(step)))))
    };
}

pub(super) const ACTIONS: &[Action] = &[
    immediate!("debug", messages::debug),
    immediate!("set_fact", variables::set_fact),
    immediate!("assert", messages::assert).with_verbatim(&["that"]),
    immediate!("fail", messages::fail),
    immediate!("include_vars", include_vars::run),
    immediate!("set_stats", variables::set_stats),
    immediate!("group_by", inventory::group_by),
    immediate!("add_host", inventory::add_host).for_the_play(),
    immediate!("validate_argument_spec", argument_spec::run),
    Action::new("pause", Run::OnController(|step| Box::pin(pause::run(step)))).for_the_play(),
];
