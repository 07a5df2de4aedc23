//! Runs one module that is not native on a task's host.

use std::path::Path;

use dsl::map;
use dsl::settings::Setting;
use dsl::template::{Recorder, Renderer};
use dsl::value::{Map, Value};
use modules::context::Invocation;
use modules::python::Request;

use super::Bridge;
use crate::actions::commands::run_library_module;
use crate::actions::{Fault, Result, Step};
use crate::connection::Call;
use crate::lock;
use crate::lookups::blocking;

const REMOTE_TMP: Setting = Setting {
    env: &["ANSIBLE_REMOTE_TEMP", "ANSIBLE_REMOTE_TMP"],
    ini: &[("defaults", "remote_tmp")],
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timing {
    /// As a job, if the task has `async`.
    AsTheTaskSays,
    Now,
}

pub(super) struct Module<'a> {
    /// As it was called.
    pub name: &'a str,
    pub path: &'a Path,
    pub arguments: Map,
    pub timing: Timing,
}

enum Interpreter {
    Known(String),
    JustDiscovered(String),
}

impl Bridge {
    pub(super) async fn run_module(&self, step: &Step, module: Module<'_>) -> Result<Map> {
        if module.path.extension().is_some_and(|extension| extension == "ps1") {
            return Err(Fault::broken(format!(
                "'{}' is for Windows, which is not supported",
                module.name
            )));
        }
        Recorder::note_file(module.path);
        if let Some(result) = run_library_module(step, module.path, &module.arguments).await? {
            return Ok(result);
        }
        let (call, discovered) = self.module_call(step, &module).await?;
        let mut result = match module.timing {
            Timing::AsTheTaskSays => result_of(step.reply(call).await?)?,
            Timing::Now => call_now(step, call).await?,
        };
        if let (Some(path), None) = (discovered, &step.delegate) {
            let facts = result.entry("ansible_facts".into()).or_default();
            let mut all = facts.as_map().cloned().unwrap_or_default();
            all.insert("discovered_interpreter_python".into(), path.into());
            *facts = all.into();
        }
        Ok(result)
    }

    /// The call that runs a Python module, and the host's Python if that has only now been found.
    pub(super) async fn module_call(
        &self,
        step: &Step,
        module: &Module<'_>,
    ) -> Result<(Call, Option<String>)> {
        let built = blocking(|| self.payload(module.name, module.path))?;
        let variables = step.executor_variables()?;
        let (interpreter, discovered) = match self.interpreter(step, &variables).await? {
            Interpreter::Known(command) => (command, None),
            Interpreter::JustDiscovered(path) => (path.clone(), Some(path)),
        };
        let mut arguments = self.conventions(step, &variables, module.name)?;
        arguments.extend(module.arguments.clone());
        let request = Request::Module { interpreter, payload: built.payload.clone() };
        let mut call = Call::new(Invocation {
            python: Some(request),
            ..step.invocation(module.name, &arguments)
        });
        call.attach("payload.zip", &built.archive);
        Ok((call, discovered))
    }

    /// The arguments by which `AnsibleModule` learns about its task.
    fn conventions(&self, step: &Step, variables: &Renderer, name: &str) -> Result<Map> {
        let configured = |variable, setting, default: &str| -> Result<Value> {
            let otherwise = || self.settings.text(setting).unwrap_or(default.into()).into();
            Ok(variables.variable(variable)?.unwrap_or_else(otherwise))
        };
        let syslog = step.syslog(name)?;
        Ok(map! {
            "_ansible_check_mode" => step.check_mode,
            "_ansible_diff" => step.diff,
            "_ansible_no_log" => syslog.is_none(),
            "_ansible_verbosity" => u32::from(step.verbosity()),
            "_ansible_version" => self.collections.ansible_for(name).map_err(Fault::broken)?.version.as_str(),
            "_ansible_module_name" => name,
            "_ansible_shell_executable" => step.target()?.shell().unwrap_or("/bin/sh"),
            "_ansible_syslog_facility" => syslog.map_or("LOG_USER".into(), |it| it.facility),
            "_ansible_remote_tmp" => configured("ansible_remote_tmp", &REMOTE_TMP, "~/.ansible/tmp")?,
            "_ansible_keep_remote_files" => false,
        })
    }

    /// What was discovered is remembered here, not read back from facts, which a host can set.
    async fn interpreter(&self, step: &Step, variables: &Renderer) -> Result<Interpreter> {
        if let Some(command) = step.interpreter()? {
            return Ok(Interpreter::Known(command));
        }
        let target = step.target()?.without_become();
        let host = (target.name().clone(), target.address().to_owned(), target.port());
        if let Some(path) = lock(&self.interpreters).get(&host) {
            return Ok(Interpreter::Known(pycompat::shlex::quote(path)));
        }
        let listed = variables.variable("ansible_interpreter_python_fallback")?;
        let candidates = match listed.as_ref().and_then(Value::as_list) {
            Some(names) => names.iter().map(Value::to_string).collect(),
            None => modules::python::INTERPRETERS.map(String::from).into(),
        };
        let session = step.services.connections.session(&target);
        let found = result_of(session.run(primitive(Request::Discover { candidates })).await?)?;
        let Some(path) = found.get("path").and_then(Value::as_str) else {
            // Not remembered: a later task may install one.
            return Err(Fault::failed(format!(
                "The module {} needs Python, and {} has none. Install it with a package or raw \
                 task, or set ansible_python_interpreter.",
                step.module,
                target.name()
            ))
            .with("rc", 127));
        };
        lock(&self.interpreters).insert(host, path.into());
        Ok(Interpreter::JustDiscovered(pycompat::shlex::quote(path)))
    }
}

pub(super) fn primitive(request: Request) -> Call {
    Call::new(Invocation { python: Some(request), ..Invocation::default() })
}

pub(super) async fn call_now(step: &Step, call: Call) -> Result<Map> {
    result_of(step.session()?.run(call).await?)
}

pub(super) fn result_of(reply: modules::native::Reply) -> Result<Map> {
    match reply {
        modules::native::Reply::Result(result) => Ok(Value::map_from_json(result)),
        modules::native::Reply::Declined(reason) => Err(Fault::broken(reason)),
    }
}
