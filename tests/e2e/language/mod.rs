//! Plays, tasks, variables and the output of a run.

mod examples;
mod foresight;
mod generated;
mod inventory_plugins;
mod mistakes;
mod older_idioms;
mod pausing;
mod pipelining;
mod releases;
mod scenarios;
mod scheduling;

/// Compares with `snapshots/NAME.snap`.
#[track_caller]
pub fn assert_snapshot(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../../snapshots");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}
