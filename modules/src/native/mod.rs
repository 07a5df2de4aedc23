//! The native modules, by family, and the one way to run them.

pub mod commands;
mod facts;
pub mod files;
#[cfg(test)]
mod manual;
mod network;
mod packages;
mod syslog;
mod system;

#[cfg(test)]
mod tests;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::arguments::{Checked, Secrets, hide_url_passwords};
use crate::context::Context;
use crate::module::{Module, Object, Outcome, Result, Stop};
use crate::support::paths;

const FAMILIES: [&[Module]; 6] = [
    commands::MODULES,
    files::MODULES,
    facts::MODULES,
    packages::MODULES,
    system::MODULES,
    network::MODULES,
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The task's result, be it a success or a failure.
    Result(Object),
    /// Why no native module can do this. Nothing has changed.
    Declined(String),
}

impl Reply {
    pub fn has_changed(&self) -> bool {
        matches!(self, Self::Result(result) if result.get("changed").is_some_and(|it| *it != false))
    }
}

pub fn all() -> impl Iterator<Item = &'static Module> {
    FAMILIES.into_iter().flatten()
}

/// The module that a short or fully qualified name reaches.
pub fn find(name: &str) -> Option<&'static Module> {
    all().find(|module| module.answers_to(name))
}

pub fn run(context: &Context) -> Reply {
    let invocation = context.invocation;
    if let Some(request) = &invocation.python {
        return Reply::Result(crate::python::run(context, request));
    }
    let Some(module) = find(&invocation.module) else {
        return Reply::Declined(format!("there is no native module '{}'", invocation.module));
    };
    let arguments = invocation.arguments.clone();
    let Checked { mut values, secrets, mut warnings, verdict } =
        (module.spec)().check(&invocation.module, arguments, &invocation.environment);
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
    paths::describe_named_file(&mut result);
    warnings.extend(context.take_warnings());
    if !warnings.is_empty() {
        result.insert("warnings".into(), warnings.into());
    }
    // What an action passes to its module is not the user's, and can be long.
    values.retain(|name, _| !name.starts_with('_'));
    values.values_mut().for_each(hide_url_passwords);
    result.insert("invocation".into(), json!({ "module_args": values }));
    result.values_mut().for_each(|value| secrets.mask(value));
    Reply::Result(result)
}

fn execute(
    module: &Module,
    context: &Context,
    values: &Object,
    secrets: &Secrets,
) -> Result<Outcome> {
    if context.check_mode() && !module.supports_check_mode {
        let message = format!("remote module ({}) does not support check mode", module.name);
        return Ok(Outcome::new(false).with("skipped", true).with("msg", message));
    }
    let run = || {
        syslog::record(module, context.invocation, values, secrets);
        (module.run)(context, values.clone())
    };
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
        Err(Stop::failed(format!("the module {} panicked: {}", module.name, cause(&*panic))))
    })
}

/// What a caught panic says.
pub fn cause(panic: &dyn Any) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no reason was given")
}
