//! Runs an action plugin in a Python process of its own, and does for it what it asks of its host.

use base64::prelude::{BASE64_STANDARD, Engine};
use connect::{Source, Target, room_for};
use dsl::map;
use dsl::model::Keyword;
use dsl::spelling::short_name;
use dsl::template::{Recorder, deadline};
use dsl::value::{Map, Trust, Value};
use dsl::variables::Provenance;
use engine_core::events::Detail;
use engine_core::{Effect, Fault, Result};
use plugins::bridge::{Access, Conversation, Errand, Message, Remark, Request, Verdict};
use plugins::{Kind, blocking};
use pycompat::codec::to_path;
use wire::python::Request as Primitive;

use super::Executor;
use super::python::{Module, Timing, primitive, result_of};
use crate::inventory;
use crate::spool::Spool;
use crate::step::Step;

impl Executor<'_> {
    /// If the task is cancelled, the plugin's process goes with it.
    pub(super) async fn run_action(&self, plugin: &str) -> Result<Map> {
        let (step, access) = (&self.step, self.access()?);
        let user = format!("the action '{}'", step.module);
        blocking(|| self.bridge().preload(&user, Kind::Action, plugin))?;
        let check_mode = self.only_checks("an action plugin runs on the controller");
        let request = request(plugin, step, &self.target()?, check_mode);
        let (conversation, mut leash) =
            blocking(|| self.bridge().converse(&user, request, access))?;
        leash.is_at_work = true;
        let answer = self.attend(conversation).await?.1?;
        leash.release();
        plugins_result(&answer).inspect(|it| heed(step, it))
    }

    pub(super) fn access(&self) -> Result<Access> {
        // A template of the user's that the plugin hands back is still a template.
        let mut access = Access { trust: Trust::User, ..Access::to(&self.step.renderer) };
        access.variables.push(self.step.executor_variables()?);
        Ok(access)
    }

    /// Serves a plugin until it answers. An error means that its process is lost.
    pub(super) async fn attend(
        &self,
        mut conversation: Conversation,
    ) -> Result<(Conversation, Result<Value>)> {
        let step = &self.step;
        let answer = loop {
            let message;
            (conversation, message) = listen(conversation).await?;
            match message {
                Message::Verdict(Verdict::Done { value }) => break Ok(value),
                Message::Verdict(Verdict::Failed { cause } | Verdict::Undefined { cause }) => {
                    break Err(Fault::broken(cause));
                }
                Message::Verdict(Verdict::Unreachable { cause }) => {
                    break Err(Fault::Unreachable(cause));
                }
                Message::Remark(_) if step.no_log => {}
                Message::Remark(Remark::Warn { text }) => step.warn(text),
                Message::Remark(Remark::Deprecate { text }) => step.deprecate(text),
                Message::Remark(Remark::Say { level, text }) => step.events.note(level, text),
                Message::Errand(errand) => {
                    let done =
                        self.serve(errand).await.map(|it| Verdict::Done { value: it.into() });
                    conversation.answer(done.unwrap_or_else(Verdict::from))?;
                }
            }
        };
        Ok((conversation, answer))
    }

    async fn serve(&self, errand: Errand) -> Result<Map> {
        let refused = |path: &str, error| Fault::failed(format!("cannot transfer {path}: {error}"));
        self.permit(&errand)?;
        match errand {
            Errand::Module { name, arguments, may_be_job } => {
                let timing = if may_be_job { Timing::AsTheTaskSays } else { Timing::Now };
                self.serve_module(&name, arguments, timing).await
            }
            Errand::Defaults { module } => self.module_defaults(&module),
            Errand::Shell { command, input, becomes } => {
                let mut call = primitive(Primitive::Shell { command });
                if let Some(input) = input.and_then(|it| BASE64_STANDARD.decode(it).ok()) {
                    call.attach("stdin", &Source::bytes(input));
                }
                let target = self.target()?;
                let target = if becomes { target } else { target.without_become() };
                checked(result_of((self.means.hosts)(&target).run(call).await?)?)
            }
            Errand::Put { local, remote } => {
                let mut call = primitive(Primitive::Put { path: remote });
                let file = Source::file(&to_path(&local)).await;
                call.attach("file", &file.map_err(|error| refused(&local, error))?);
                checked(self.call_now(call).await?)
            }
            Errand::Fetch { remote, local } => {
                let unwritable = |error| refused(&local, error);
                let spool = Spool::beside(&to_path(&local)).map_err(unwritable)?;
                let file = spool.sink().map_err(unwritable)?;
                let call = primitive(Primitive::Fetch { path: remote });
                // No size is announced, and a host must not be able to fill the disk.
                let limit = room_for(&file).map_or(u64::MAX, |room| room / 2);
                let result = checked(self.call_now(call.fetching_into(file, limit)).await?)?;
                spool.install().map(|()| result).map_err(unwritable)
            }
            Errand::SetVariables { layer, variables } => {
                self.step.effect(match layer.as_str() {
                    "CACHEABLE_FACT" => Effect::Facts(variables),
                    "INCLUDE_VARS" => Effect::Variables(Provenance::IncludeVars, variables),
                    _ => Effect::Variables(Provenance::SetFact, variables),
                });
                Ok(Map::default())
            }
            Errand::AddHost { arguments } => inventory::add_host(&self.step, &arguments),
            Errand::GroupBy { arguments } => inventory::group_by(&self.step, &arguments),
            Errand::Reset => {
                self.reach()?.reset().await;
                Ok(Map::default())
            }
        }
    }

    /// Always Ansible's own module, since a plugin may count on arguments that are not documented.
    async fn serve_module(&self, name: &str, mut arguments: Map, timing: Timing) -> Result<Map> {
        if short_name(name) == "async_status" {
            // The job is ours, and so is the choice of its folder.
            arguments.retain(|name, _| !name.to_string().starts_with('_'));
            return self.job_status(&arguments).await;
        }
        let found = self.bridge().collections.bridged(name, &self.step.task.scope.collections());
        let path = found.map_err(Fault::broken)?.module.clone();
        let path =
            path.ok_or_else(|| Fault::broken(format!("The module {name} was not found.")))?;
        self.run_python(Module { name, path: &path, arguments, timing }).await
    }
}

pub(super) fn plugins_result(answer: &Value) -> Result<Map> {
    answer
        .as_map()
        .cloned()
        .ok_or_else(|| Fault::broken("the action plugin returned no dictionary"))
}

/// The keys through which an action plugin, but no module, steers what is shown.
pub(super) fn heed(step: &Step, result: &Map) {
    let holds = |key| result.get(key).is_some_and(Value::is_truthy);
    if holds("_ansible_no_log") {
        step.conceal_result();
    }
    if holds("_ansible_verbose_override") {
        step.set_detail(Detail::Never);
    } else if holds("_ansible_verbose_always") {
        step.set_detail(Detail::Always);
    }
    if holds("rc") && !result.contains_key("failed") && step.settings().release().deprecates_bare_rc
    {
        step.deprecate(
            "Inferring a task failure from a non-zero `rc` is deprecated. Set `failed`.",
        );
    }
}

async fn listen(mut conversation: Conversation) -> Result<(Conversation, Message)> {
    let listen = move || conversation.listen().map(|it| (conversation, it));
    let waiting = tokio::task::spawn_blocking(Recorder::carried(deadline::carried(listen)));
    Ok(waiting.await.map_err(|panic| Fault::broken(panic.to_string()))??)
}

fn checked(result: Map) -> Result<Map> {
    match result.get("msg") {
        Some(cause) => Err(Fault::failed(cause.to_string())),
        None => Ok(result),
    }
}

/// What `actions.py` makes a task of, whatever its connection.
pub(super) fn task_attributes(step: &Step) -> Map {
    let environment =
        step.environment.iter().map(|(name, value)| (name.as_str().into(), value.as_str().into()));
    map! {
        "action" => &step.module,
        "name" => step.task.name.clone().unwrap_or_default(),
        "args" => step.args.clone(),
        "collections" => step.task.scope.collections().iter().collect::<Value>(),
        "environment" => vec![Value::from(environment.collect::<Map>())],
        "check_mode" => step.check_mode,
        "diff" => step.diff,
        "no_log" => step.no_log,
        "delegate_to" => step.delegate.as_ref().map(|delegate| &delegate.name),
    }
}

/// With a play context and a connection that lead back to the engine.
fn request<'a>(name: &'a str, step: &Step, target: &Target, check_mode: bool) -> Request<'a> {
    let seconds = |duration: Option<std::time::Duration>| duration.map(|it| it.as_secs());
    let flag = |keyword| step.task.keywords().flag(keyword, &step.renderer).ok().flatten();
    let mut task = task_attributes(step);
    task.extend(map! {
        "run_once" => flag(Keyword::RunOnce),
        "ignore_errors" => flag(Keyword::IgnoreErrors),
        "delegate_facts" => flag(Keyword::DelegateFacts),
        "register" => step.task.register.written(),
        "tags" => step.task.tags.iter().collect::<Value>(),
        "check_mode" => check_mode,
        "become" => target.become_user().is_some(),
        "become_user" => target.become_user(),
        "async_val" => step.job.map_or(0, |job| seconds(job.limit).unwrap_or(u32::MAX.into())),
        "poll" => step.job.and_then(|job| seconds(job.poll)).unwrap_or(0),
    });
    let connection = short_name(target.connection());
    let context = map! {
        "connection" => if connection == "builtin" { "ssh" } else { connection },
        "remote_addr" => target.address(),
        "port" => target.port().map(u32::from),
        "remote_user" => target.user(),
        "private_key_file" => target.private_key_file(),
        "password" => target.password(),
        "executable" => target.shell().unwrap_or("/bin/sh"),
        "become" => target.become_user().is_some(),
        "become_user" => target.become_user(),
        "become_method" => target.become_method(),
        "check_mode" => check_mode,
        "diff" => step.diff,
        "no_log" => step.no_log,
    };
    let options = map! {
        "host" => target.address(),
        "remote_password" => target.password(),
        "ssh_args" => pycompat::shlex::join(target.ssh_arguments()),
        "ssh_common_args" => "",
        "ssh_extra_args" => "",
    };
    Request::Action { name, task, context, options, verbosity: step.verbosity.into() }
}
