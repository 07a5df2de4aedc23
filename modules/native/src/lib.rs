//! The native modules, by family, and the one way to run them.

// Not an interface for other programs: what is public serves the `understudy` binary alone.
#![doc(hidden)]

mod commands;
pub mod context;
mod facts;
mod files;
#[cfg(test)]
mod listings;
mod module;
mod network;
pub mod own_program;
mod packages;
pub mod printed;
pub mod process;
pub mod roll;
pub mod stage;
mod support;
pub mod syslog;
mod system;

#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};

use machine::paths::expand_path;
use serde_json::json;
use wire::arguments::{Checked, Secrets, hide_url_passwords};
use wire::module::{NEW_SECRETS, Object, Outcome, Property, Reply, Result, Stop, cause};

use crate::context::Context;
use crate::module::Module;
use crate::support::description::describe_named_file;

pub use facts::of_machine as facts_of_machine;
pub use support::mode::umask;
pub use support::probe::unescape;

const FAMILIES: [&[Module]; 6] = [
    commands::MODULES,
    files::MODULES,
    facts::MODULES,
    packages::MODULES,
    system::MODULES,
    network::MODULES,
];

fn all() -> impl Iterator<Item = &'static Module> {
    FAMILIES.into_iter().flatten()
}

/// The module that a short or fully qualified name reaches.
pub fn find(name: &str) -> Option<&'static Module> {
    let known = wire::catalog::find(name)?;
    all().find(|module| module.name == known.name)
}

pub fn run(context: &Context) -> Reply {
    let invocation = context.invocation;
    let Some(module) = find(&invocation.module) else {
        return Reply::Declined(format!("there is no native module '{}'", invocation.module));
    };
    let arguments = invocation.arguments.clone();
    let Checked { mut values, secrets, mut warnings, verdict } =
        (module.spec)().check(&invocation.module, arguments, &|path| {
            expand_path(path, &invocation.environment)
        });
    let mut result = match verdict.and_then(|()| execute(module, context, &values, &secrets)) {
        Ok(Outcome { changed, mut keys }) => {
            keys.insert("changed".into(), changed.into());
            keys
        }
        Err(Stop::Failed { message, mut keys }) => {
            keys.entry("changed").or_insert(false.into());
            keys.insert("failed".into(), true.into());
            keys.insert("msg".into(), message.into());
            keys
        }
        Err(Stop::Declined { reason }) => return Reply::Declined(reason),
    };
    describe_named_file(&mut result);
    warnings.extend(context.take_warnings());
    if !warnings.is_empty() {
        result.insert("warnings".into(), warnings.into());
    }
    values.retain(|name, _| is_users_option(name));
    values.values_mut().for_each(hide_url_passwords);
    result.insert("invocation".into(), json!({ "module_args": values }));
    if context.masks_results() {
        result.values_mut().for_each(|value| secrets.mask(value));
    } else {
        let secrets = Some(secrets.into_list()).filter(|list| !list.is_empty());
        result.extend(secrets.map(|list| (NEW_SECRETS.into(), list.into())));
    }
    Reply::Result(result)
}

/// The others are what an action passes to its module, and can be long.
fn is_users_option(name: &str) -> bool {
    !name.starts_with('_') || matches!(name, "_raw_params" | "_uses_shell")
}

fn execute(
    module: &Module,
    context: &Context,
    values: &Object,
    secrets: &Secrets,
) -> Result<Outcome> {
    if !module.properties.contains(&Property::Converges) {
        context.require_turn()?;
    }
    if !module.supports_check_mode() && context.check_mode() {
        let message = format!("remote module ({}) does not support check mode", module.name);
        return Ok(Outcome::skipped(message));
    }
    let run = || {
        syslog::record(module, context, values, secrets);
        (module.run)(context, values.clone())
    };
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
        Err(Stop::failed(format!("the module {} panicked: {}", module.name, cause(&*panic))))
    })
}
