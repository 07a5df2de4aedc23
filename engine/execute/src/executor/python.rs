//! Runs one module that is not native on a task's host.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use connect::{Call, Source};
use dsl::map;
use dsl::settings::ansible;

use dsl::template::{Recorder, Renderer};
use dsl::value::{Map, Text, Value};
use engine_core::{Fault, Result, lock};
use plugins::blocking;
use plugins::bridge::Packed;
use wire::invocation::Invocation;
use wire::python::{Payload, Request};

use super::Executor;
use super::library::run_library_module;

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

/// What a run has found out about Python modules and the hosts that run them.
#[derive(Default)]
pub(super) struct Pythons {
    payloads: Mutex<HashMap<PathBuf, Arc<Slot>>>,
    interpreters: Mutex<HashMap<Host, String>>,
}

/// A [`Packed`] module, with its files ready to be attached.
struct Built {
    payload: Payload,
    archive: Source,
    script: Source,
    conventions: Vec<String>,
    interpreters: Vec<String>,
}
/// It is locked while its module is being built.
type Slot = Mutex<Option<Arc<Built>>>;
/// Name, address and port.
type Host = (Text, String, Option<u16>);

impl Executor<'_> {
    pub(super) async fn run_python(&self, module: Module<'_>) -> Result<Map> {
        if is_powershell(module.path) {
            return Err(Fault::broken(format!(
                "'{}' is a PowerShell module, which an action plugin can call only on a hosted host",
                module.name
            )));
        }
        Recorder::note_file(module.path);
        if let Some(result) = run_library_module(self, module.path, &module.arguments).await? {
            return Ok(result);
        }
        let (call, discovered) = self.module_call(&module).await?;
        let mut result = match module.timing {
            Timing::AsTheTaskSays => result_of(self.reply(call).await?)?,
            Timing::Now => self.call_now(call).await?,
        };
        if let (Some(path), None) = (discovered, &self.step.delegate) {
            let facts = result.entry("ansible_facts".into()).or_default();
            let mut all = facts.as_map().cloned().unwrap_or_default();
            all.insert("discovered_interpreter_python".into(), path.into());
            *facts = all.into();
        }
        Ok(result)
    }

    /// The call that runs a Python module, and the host's Python if that has only now been found.
    pub(super) async fn module_call(&self, module: &Module<'_>) -> Result<(Call, Option<String>)> {
        let built = blocking(|| self.payload(module.name, module.path))?;
        let variables = self.step.executor_variables()?;
        let (interpreter, discovered) = self.python(&variables, &built.interpreters).await?;
        let mut arguments = self.conventions(module.name)?;
        arguments.extend(module.arguments.clone());
        // A module refuses those that are newer than its release.
        arguments.retain(|name, _| {
            name.as_str().is_none_or(|name| {
                !name.starts_with("_ansible_") || built.conventions.iter().any(|it| it == name)
            })
        });
        let request = Request::Module { interpreter, payload: built.payload.clone() };
        let mut call = Call::new(Invocation {
            python: Some(request),
            ..self.invocation(module.name, &arguments)
        });
        call.attach("payload.zip", &built.archive);
        call.attach("script.py", &built.script);
        Ok((call, discovered))
    }

    pub(super) async fn call_now(&self, call: Call) -> Result<Map> {
        result_of(self.reach()?.run(call).await?)
    }

    /// Blocks. Hosts that want the same module wait for one build.
    fn payload(&self, name: &str, module: &Path) -> Result<Arc<Built>> {
        let slot = lock(&self.means.pythons.payloads).entry(module.into()).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(built) = &*slot {
            return Ok(built.clone());
        }
        let Packed { payload, archive, script, conventions, interpreters } =
            self.bridge().payload(name, module)?;
        let (archive, script) = (Source::bytes(archive), Source::bytes(script.into_bytes()));
        Ok(slot
            .insert(Arc::new(Built { payload, archive, script, conventions, interpreters }))
            .clone())
    }

    /// The arguments by which a module learns about its task.
    pub(super) fn conventions(&self, name: &str) -> Result<Map> {
        let (step, target) = (&self.step, self.target()?);
        let syslog = self.syslog(name)?;
        let asked = step.settings().list(&ansible::DISPLAY_TRACEBACK);
        let traced = ["error", "warning", "deprecated", "deprecated_value"].into_iter();
        let traced = traced.filter(|event| asked.iter().any(|it| it == event || it == "always"));
        Ok(map! {
            "_ansible_check_mode" => step.check_mode,
            "_ansible_diff" => step.diff,
            "_ansible_no_log" => syslog.is_none(),
            "_ansible_verbosity" => u32::from(step.verbosity),
            "_ansible_version" => step.settings().release().version,
            "_ansible_module_name" => name,
            "_ansible_shell_executable" => target.shell().unwrap_or("/bin/sh"),
            "_ansible_syslog_facility" => syslog.map_or("LOG_USER".into(), |it| it.facility),
            "_ansible_remote_tmp" => target.remote_tmp().unwrap_or("~/.ansible/tmp"),
            "_ansible_debug" => false,
            "_ansible_keep_remote_files" => false,
            "_ansible_selinux_special_fs" => step.setting(&ansible::DEFAULT_SELINUX_SPECIAL_FS)?,
            "_ansible_target_log_info" => step.setting(&ansible::TARGET_LOG_INFO)?,
            "_ansible_inject_invocation" => step.setting(&ansible::INJECT_INVOCATION)?.to_flag() == Some(true),
            "_ansible_tracebacks_for" => traced.collect::<Value>(),
        })
    }

    pub fn forget_python(&self) {
        lock(&self.means.pythons.interpreters).retain(|(name, ..), _| *name != self.step.site.host);
    }

    /// The command, and its path if that has only now been discovered. A path is
    /// remembered here, not read back from facts, which a host can set.
    async fn python(
        &self,
        variables: &Renderer,
        usual: &[String],
    ) -> Result<(String, Option<String>)> {
        if let Some(command) = self.interpreter()? {
            return Ok((command, None));
        }
        let target = self.target()?.without_become();
        let host = (target.name().clone(), target.address().to_owned(), target.port());
        if let Some(path) = lock(&self.means.pythons.interpreters).get(&host) {
            return Ok((pycompat::shlex::quote(path), None));
        }
        let listed = variables.variable("ansible_interpreter_python_fallback")?;
        let candidates = match listed.as_ref().and_then(Value::as_list) {
            Some(names) => names.iter().map(Value::to_string).collect(),
            None => usual.to_vec(),
        };
        let login = (self.means.hosts)(&target);
        let found = result_of(login.run(primitive(Request::Discover { candidates })).await?)?;
        let Some(path) = found.get("path").and_then(Value::as_str) else {
            // Not remembered: a later task may install one.
            return Err(Fault::failed(format!(
                "The module {} needs Python, and {} has none. Install it with a package or raw \
                 task, or set ansible_python_interpreter.",
                self.step.module,
                target.name()
            ))
            .with("rc", 127));
        };
        lock(&self.means.pythons.interpreters).insert(host, path.into());
        Ok((pycompat::shlex::quote(path), Some(path.into())))
    }
}

pub(super) fn is_powershell(module: &Path) -> bool {
    module.extension().is_some_and(|extension| extension == "ps1")
}

pub(super) fn primitive(request: Request) -> Call {
    Call::new(Invocation { python: Some(request), ..Invocation::default() })
}

pub(super) fn result_of(reply: wire::module::Reply) -> Result<Map> {
    match reply {
        wire::module::Reply::Result(result) => {
            let mut result = Value::map_from_json(result);
            super::note_secrets(&mut result);
            Ok(result)
        }
        wire::module::Reply::Declined(reason) => Err(Fault::broken(reason)),
    }
}
