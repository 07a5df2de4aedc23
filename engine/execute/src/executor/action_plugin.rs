//! Runs an action plugin in a Python process of its own, and does for it what it asks of its host.

use std::fs::File;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use connect::{Source, Target, room_for};
use dsl::map;
use dsl::spelling::short_name;
use dsl::template::{Recorder, deadline};
use dsl::value::{Map, Trust, Value};
use engine_core::{Fault, Result};
use plugins::blocking;
use plugins::bridge::{Access, Conversation, Message, Request};
use pycompat::codec::to_path;
use wire::python::Request as Primitive;

use super::Executor;
use super::python::{Module, Timing, primitive, result_of};
use crate::step::Step;

impl Executor<'_> {
    /// If the task is cancelled, the plugin's process goes with it.
    pub(super) async fn run_action(&self, plugin: &str) -> Result<Map> {
        let step = &self.step;
        // A template of the user's that the plugin hands back is still a template.
        let mut access = Access { trust: Trust::User, ..Access::to(&step.renderer) };
        access.variables.push(step.executor_variables()?);
        let user = format!("the action '{}'", step.module);
        let arguments = vec![plugin.into(), setting(step, &self.target()?).into()];
        let request = Request { user, verb: "action", arguments, access };
        let (mut conversation, mut leash) = blocking(|| self.bridge().converse(request))?;
        leash.is_at_work = true;
        loop {
            let message;
            (conversation, message) = listen(conversation).await?;
            match message.verb.as_str() {
                "ok" => {
                    leash.release();
                    let result = message.argument(0).as_map().cloned();
                    return result
                        .ok_or_else(|| Fault::broken("the action plugin returned no dictionary"));
                }
                "failed" | "undefined" => return Err(Fault::broken(message.text(0))),
                "unreachable" => return Err(Fault::Unreachable(message.text(0))),
                "say" | "warn" if step.no_log => {}
                "warn" => step.warn(message.text(0)),
                "say" => {
                    let level = message.argument(0).as_int().and_then(|it| it.try_into().ok());
                    step.events.note(level.unwrap_or(0), message.text(1));
                }
                _ => conversation.send(match self.serve(&message).await {
                    Ok(answer) => vec!["ok".into(), answer.into()],
                    Err(Fault::Unreachable(reason)) => vec!["unreachable".into(), reason.into()],
                    Err(Fault::Failed { message, .. } | Fault::Broken { message, .. }) => {
                        vec!["failed".into(), message.into()]
                    }
                })?,
            }
        }
    }

    async fn serve(&self, message: &Message) -> Result<Map> {
        let (first, second) = (message.text(0), message.argument(1));
        let unreadable = |error| Fault::failed(format!("cannot transfer {first}: {error}"));
        match message.verb.as_str() {
            "module" => self.serve_module(message).await,
            "defaults" => self.module_defaults(&first),
            "shell" => {
                let mut call = primitive(Primitive::Shell { command: first });
                if let Some(input) = second.as_str().and_then(|it| BASE64_STANDARD.decode(it).ok())
                {
                    call.attach("stdin", &Source::bytes(input));
                }
                let (target, becomes) = (self.target()?, message.argument(2).is_truthy());
                let target = if becomes { target } else { target.without_become() };
                checked(result_of((self.means.hosts)(&target).run(call).await?)?)
            }
            "put" => {
                let mut call = primitive(Primitive::Put { path: second.to_string() });
                call.attach("file", &Source::file(&to_path(&first)).await.map_err(unreadable)?);
                checked(self.call_now(call).await?)
            }
            "fetch" => {
                let file =
                    Arc::new(File::create(to_path(&second.to_string())).map_err(unreadable)?);
                let call = primitive(Primitive::Fetch { path: first });
                // No size is announced, and a host must not be able to fill the disk.
                let limit = room_for(&file).map_or(u64::MAX, |room| room / 2);
                checked(self.call_now(call.fetching_into(file, limit)).await?)
            }
            "reset" => {
                self.reach()?.reset().await;
                Ok(Map::default())
            }
            other => {
                Err(Fault::broken(format!("the bridge asked for '{other}', which is unknown")))
            }
        }
    }

    /// Always Ansible's own module, since a plugin may count on arguments that are not documented.
    async fn serve_module(&self, message: &Message) -> Result<Map> {
        let name = message.text(0);
        let mut arguments = message.argument(1).as_map().cloned().unwrap_or_default();
        if short_name(&name) == "async_status" {
            // The job is ours, and so is the choice of its folder.
            arguments.retain(|name, _| !name.to_string().starts_with('_'));
            return self.job_status(&arguments).await;
        }
        let found = self.bridge().collections.bridged(&name, &self.step.task.scope.collections());
        let path = found.map_err(Fault::broken)?.module.clone();
        let path =
            path.ok_or_else(|| Fault::broken(format!("The module {name} was not found.")))?;
        let timing =
            if message.argument(2).is_truthy() { Timing::AsTheTaskSays } else { Timing::Now };
        self.run_python(Module { name: &name, path: &path, arguments, timing }).await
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

/// What `actions.py` makes a task, a play context and a connection of.
fn setting(step: &Step, target: &Target) -> Map {
    let seconds = |duration: Option<std::time::Duration>| duration.map(|it| it.as_secs());
    let environment =
        step.environment.iter().map(|(name, value)| (name.as_str().into(), value.as_str().into()));
    let task = map! {
        "action" => &step.module,
        "name" => step.task.name.clone().unwrap_or_default(),
        "args" => step.args.clone(),
        "collections" => step.task.scope.collections().iter().collect::<Value>(),
        "environment" => vec![Value::from(environment.collect::<Map>())],
        "check_mode" => step.check_mode,
        "diff" => step.diff,
        "no_log" => step.no_log,
        "become" => target.become_user().is_some(),
        "become_user" => target.become_user(),
        "delegate_to" => step.delegate.as_ref().map(|delegate| &delegate.name),
        "async_val" => step.job.map_or(0, |job| seconds(job.limit).unwrap_or(u32::MAX.into())),
        "poll" => step.job.and_then(|job| seconds(job.poll)).unwrap_or(0),
    };
    let connection = short_name(target.connection());
    let context = map! {
        "connection" => if connection == "builtin" { "ssh" } else { connection },
        "remote_addr" => target.address(),
        "port" => target.port().map(u32::from),
        "remote_user" => target.user(),
        "private_key_file" => target.private_key_file(),
        "executable" => target.shell().unwrap_or("/bin/sh"),
        "become" => target.become_user().is_some(),
        "become_user" => target.become_user(),
        "become_method" => target.become_method(),
        "check_mode" => step.check_mode,
        "diff" => step.diff,
        "no_log" => step.no_log,
    };
    let options = map! {
        "host" => target.address(),
        "ssh_args" => pycompat::shlex::join(target.ssh_arguments()),
        "ssh_common_args" => "",
        "ssh_extra_args" => "",
    };
    let verbosity = u32::from(step.verbosity);
    map! { "task" => task, "context" => context, "options" => options, "verbosity" => verbosity }
}
