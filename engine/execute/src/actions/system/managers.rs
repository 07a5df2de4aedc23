//! `package` and `service`, which hand their arguments to the module of the host's own manager.

use connect::Call;
use dsl::map;
use dsl::value::{Map, Value};
use engine_core::{Fault, Result};
use wire::module::Reply;

use super::with_defaults;
use crate::executor::Executor;
use crate::step::Step;

/// A host names its manager, and must not be able to name just any module or action.
const PACKAGE_MANAGERS: &str = "apk apt apt_rpm dnf dnf5 homebrew macports openbsd_pkg opkg pacman \
    pkg5 pkgin pkgng portage slackpkg sorcery svr4pkg swupd urpmi xbps yum zypper";
const SERVICE_MANAGERS: &str = "launchd openwrt_init runit svc systemd sysvinit";

const UNKNOWN_TO_SYSTEMD: [&str; 5] = ["pattern", "runlevel", "sleep", "arguments", "args"];

pub async fn package(step: &Step, host: &Executor<'_>) -> Result<Map> {
    let mut args = step.args.clone();
    let named = match chosen(args.shift_remove("use")) {
        None => chosen(step.executor_variables()?.variable("ansible_package_use")?),
        named => named,
    };
    let module = match named {
        Some(module) => module,
        None => detect(step, host, "pkg_mgr", PACKAGE_MANAGERS).await?.ok_or_else(|| {
            Fault::failed("Could not detect a package manager. Try using the \"use\" option.")
        })?,
    };
    if !host.has_module(&module) {
        return Err(Fault::failed(format!(
            "Could not find a matching action for the \"{module}\" package manager."
        )));
    }
    host.run_module(&module, &with_defaults(host, &module, args)?).await
}

pub async fn service(step: &Step, host: &Executor<'_>) -> Result<Map> {
    let mut args = step.args.clone();
    let module = match chosen(args.shift_remove("use")) {
        Some(module) => Some(module.to_lowercase()),
        None => detect(step, host, "service_mgr", SERVICE_MANAGERS).await?,
    };
    let module =
        module.filter(|module| host.has_module(module)).unwrap_or_else(|| "service".into());
    for option in UNKNOWN_TO_SYSTEMD.into_iter().filter(|_| module == "systemd") {
        if args.shift_remove(option).is_some() {
            step.warn(format!("Ignoring \"{option}\" as it is not used in \"systemd\""));
        }
    }
    host.run_module(&module, &with_defaults(host, &module, args)?).await
}

fn chosen(option: Option<Value>) -> Option<String> {
    option.filter(Value::is_truthy).map(|name| name.to_string()).filter(|name| name != "auto")
}

/// The manager that a fact names, which is gathered now if the play has not done so.
async fn detect(
    step: &Step,
    host: &Executor<'_>,
    fact: &str,
    known: &str,
) -> Result<Option<String>> {
    let facts = step.executor_variables()?.variable("ansible_facts")?;
    let name = match facts.as_ref().and_then(|facts| facts.get(fact)) {
        Some(name) => Some(name.to_string()),
        None => {
            let args = map! { "gather_subset" => format!("!all,!min,{fact}") };
            // Not through the step, which would make this a job if the task has `async`.
            let call = Call::new(host.invocation("setup", &args));
            let Reply::Result(result) = host.reach()?.run(call).await? else { return Ok(None) };
            let facts = result.get("ansible_facts");
            facts.and_then(|facts| facts.get(format!("ansible_{fact}"))?.as_str()).map(String::from)
        }
    };
    Ok(name.filter(|name| known.split_whitespace().any(|known| known == name)))
}
