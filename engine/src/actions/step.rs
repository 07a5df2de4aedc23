//! One task, on one host, for one loop item: all that an action may know and do.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use connect::{Call, Session, Target};
use dsl::inventory::HostId;
use dsl::loader::Loader;
use dsl::model::{Keyword, Keywords, PlayVariables, Task};
use dsl::settings::{Setting, Settings};
use dsl::spelling::short_name;
use dsl::template::{Renderer, Whose};
use dsl::value::{Map, Text, Value};
use dsl::variables::{Subject, World};
use engine_core::events::{Detail, Event, Site};
use engine_core::{Effect, Fault, Result};
use wire::arguments::Field;
use wire::invocation::Invocation;
use wire::module::Reply;

use super::{Action, Lane};
use crate::bridge::{Bridge, Route};
use crate::jobs::run_as_job;
use crate::services::Services;
use crate::worker::module_defaults;

const INTERPRETER: Setting =
    Setting { env: &["ANSIBLE_PYTHON_INTERPRETER"], ini: &[("defaults", "interpreter_python")] };
const MAX_FOLLOWED_BYTES: usize = 16 << 20;

pub(crate) struct Step {
    pub services: Arc<Services>,
    pub task: Arc<Task>,
    pub site: Site,
    pub host: HostId,
    /// The run as it stood when the step began.
    pub world: World,
    pub play: Arc<PlayVariables>,
    pub loop_variables: Map,
    /// The variables of `host`, whoever the task is delegated to.
    pub renderer: Renderer,
    pub delegate: Option<Delegate>,
    /// The module's or the action's name, as the user wrote it.
    pub module: Text,
    pub route: Route,
    pub action: Option<&'static Action>,
    /// Rendered, with `module_defaults` under them and without what was omitted.
    pub args: Map,
    pub environment: BTreeMap<String, String>,
    pub check_mode: bool,
    pub diff: bool,
    pub no_log: bool,
    /// Set if the task has `async`.
    pub job: Option<JobLimits>,
    pub notes: Mutex<Notes>,
    pub lane: Mutex<Option<Lane>>,
    /// These two are worked out on first use, since many actions need neither.
    pub executor_variables: OnceLock<Result<Renderer>>,
    pub target: OnceLock<Result<Target>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Delegate {
    pub name: Text,
    pub subject: Subject,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct JobLimits {
    /// `async`. A negative one means no limit.
    pub limit: Option<Duration>,
    /// `poll`. Zero means fire and forget.
    pub poll: Option<Duration>,
}

/// What an action has to say besides its result.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub effects: Vec<Effect>,
    pub detail: Detail,
    /// Whether the result is to be hidden, as under `no_log`.
    pub concealed: bool,
}

impl Step {
    pub fn settings(&self) -> &Settings {
        &self.services.settings
    }

    pub fn loader(&self) -> &Loader {
        &self.services.loader
    }

    pub fn verbosity(&self) -> u8 {
        self.services.defaults.verbosity
    }

    /// An argument, unless it is missing or null.
    pub fn given(&self, name: &str) -> Option<&Value> {
        self.args.get(name).filter(|value| !value.is_null())
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.given(name).map(Value::to_string)
    }

    /// What is no boolean counts as false, as in Ansible.
    pub fn flag_or(&self, name: &str, default: bool) -> bool {
        self.given(name).map_or(default, |value| value.to_flag() == Some(true))
    }

    /// The arguments, checked and converted as a module's are.
    pub fn parse_args<T: Field>(&self) -> Result<T> {
        Ok(wire::arguments::parse(
            short_name(&self.module),
            Value::map_to_json(&self.args),
            &machine::paths::expand,
        )?)
    }

    /// What `module_defaults` gives to a module that this action calls in the user's place.
    pub fn module_defaults(&self, module: &str) -> Result<Map> {
        let written =
            module_defaults(&self.services.catalog, &self.task.scope, module, &self.renderer)?;
        Ok(self.renderer.render(&written.into())?.as_map().cloned().unwrap_or_default())
    }

    /// A file that the task names, looked for in `subfolder` of its role and playbook, and beside them.
    pub fn find_file(&self, subfolder: &str, name: &str) -> Result<PathBuf> {
        crate::lookups::find_file(&self.renderer, subfolder, name).map_err(|tried| {
            let tried: String = tried.iter().map(|path| format!("\n\t{}", path.display())).collect();
            let searched = if tried.is_empty() { tried } else { format!("\nSearched in:{tried}") };
            Fault::failed(format!(
                "Could not find or access '{name}'{searched} on the Ansible Controller.\n\
                 If you are using a module and expect the file to exist on the remote, see the remote_src option"
            ))
        })
    }

    pub fn effect(&self, effect: Effect) {
        self.notes().effects.push(effect);
    }

    pub fn set_detail(&self, detail: Detail) {
        self.notes().detail = detail;
    }

    pub fn conceal_result(&self) {
        self.notes().concealed = true;
    }

    pub fn take_notes(&self) -> Notes {
        std::mem::take(&mut self.notes())
    }

    pub fn warn(&self, message: impl Into<String>) {
        self.services.events.warn(message);
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        engine_core::lock(&self.notes)
    }

    /// The name of the host that does the work.
    pub fn executor(&self) -> &Text {
        self.delegate.as_ref().map_or(&self.site.host, |delegate| &delegate.name)
    }

    /// The delegate as output names it, with its address if that is another.
    pub fn delegate_label(&self) -> Option<Text> {
        let name = &self.delegate.as_ref().filter(|delegate| delegate.name != self.site.host)?.name;
        let address = self
            .executor_variables()
            .ok()
            .and_then(|variables| variables.variable("ansible_host").ok()?);
        Some(
            match address
                .map(|address| address.to_string())
                .filter(|address| address != name.as_str())
            {
                Some(address) => format!("{name}({address})").into(),
                None => name.clone(),
            },
        )
    }

    /// The variables of the host that does the work, for its connection, facts and interpreter.
    pub fn executor_variables(&self) -> Result<Renderer> {
        self.executor_variables.get_or_init(|| self.find_executor_variables()).clone()
    }

    fn find_executor_variables(&self) -> Result<Renderer> {
        let mut extra = self.loop_variables.clone();
        let (subject, whose) = match &self.delegate {
            Some(delegate) => {
                extra.insert("inventory_hostname".into(), (&self.site.host).into());
                (delegate.subject.clone(), Whose::Delegate(delegate.name.clone()))
            }
            None => (Subject::Host(self.host), Whose::Own),
        };
        let renderer = self.world.renderer(subject, &self.play, &self.task.scope)?.of(whose);
        Ok(if extra.is_empty() { renderer } else { renderer.with(extra) })
    }

    pub fn target(&self) -> Result<Target> {
        let resolve = || {
            let keywords = connection_keywords(self.task.keywords(), &self.renderer)?;
            let variables = self.executor_variables()?;
            let target =
                self.services.connections.target(&variables, self.executor(), &keywords)?;
            if self.verbosity() >= 4 && !self.no_log {
                self.services.events.note(4, target.describe());
            }
            Ok(target)
        };
        self.target.get_or_init(resolve).clone()
    }

    /// The agent on the host that does the work, as the become user. It connects on first use.
    pub fn session(&self) -> Result<Session> {
        Ok(self.services.connections.session(&self.target()?))
    }

    pub fn invocation(&self, module: &str, args: &Map) -> Invocation {
        Invocation {
            module: short_name(module).into(),
            arguments: Value::map_to_json(args),
            environment: self.environment.clone(),
            check_mode: self.check_mode,
            diff: self.diff,
            no_log: self.no_log,
            verbosity: self.verbosity(),
            shell: self.target().ok().and_then(|target| target.shell().map(String::from)),
            remote_tmp: self.target().ok().and_then(|it| it.remote_tmp().map(String::from)),
            interpreter: self.interpreter().unwrap_or_default(),
            ansible_version: engine_core::release(self.settings().compat()).into(),
            ..Invocation::default()
        }
    }

    /// The host's Python, if the user has named one.
    pub fn interpreter(&self) -> Result<Option<String>> {
        const DISCOVERY: [&str; 4] = ["auto", "auto_silent", "auto_legacy", "auto_legacy_silent"];
        let named = self.executor_variables()?.variable("ansible_python_interpreter")?;
        let named = named.filter(Value::is_truthy).map(|command| command.to_string());
        let named = named.or_else(|| self.settings().text(&INTERPRETER));
        Ok(named.filter(|command| !DISCOVERY.contains(&command.as_str())))
    }

    /// Runs any module on the host, as a job if the task has `async`. A module's own failure is a
    /// result with `failed`, not a [`Fault`].
    pub async fn run_module(&self, module: &str, args: &Map) -> Result<Map> {
        match self.services.catalog.route(module, &[]).map_err(Fault::broken)? {
            Route::Native(name) => self.call(Call::new(self.invocation(&name, args))).await,
            Route::Bridge(what) => self.bridge().run_for_action(self, module, &what, args).await,
        }
    }

    /// Runs a task that has no native action.
    pub async fn run_routed(&self) -> Result<Map> {
        match &self.route {
            Route::Native(name) => self.call(Call::new(self.invocation(name, &self.args))).await,
            Route::Bridge(what) => self.bridge().run_task(self, what).await,
        }
    }

    /// Runs a native module, which may bring files along or send one back. If it declines, the
    /// bridge runs the whole task.
    pub async fn call(&self, call: Call) -> Result<Map> {
        self.settle(self.reply(call).await?).await
    }

    pub async fn settle(&self, reply: Reply) -> Result<Map> {
        match reply {
            Reply::Result(result) => Ok(Value::map_from_json(result)),
            Reply::Declined(reason) => self.bridge().take_over(self, &reason).await,
        }
    }

    fn bridge(&self) -> &Bridge {
        &self.services.catalog.bridge
    }

    /// The host's answer to a call, which runs as a job if the task has `async`.
    pub async fn reply(&self, mut call: Call) -> Result<Reply> {
        // `invocation` cannot fail, and a module must not fall back on another Python in silence.
        self.interpreter()?;
        call.invocation.syslog = self.syslog(&call.invocation.module)?;
        let lane = engine_core::lock(&self.lane).take();
        match (self.job, lane) {
            (Some(limits), _) => Box::pin(run_as_job(self, call, limits)).await,
            (None, Some(lane)) => lane.run(self.streaming(call)).await,
            (None, None) => Ok(self.session()?.run(self.streaming(call)).await?),
        }
    }

    /// Passes a command's output on as it comes, if a reporter wants it.
    fn streaming(&self, call: Call) -> Call {
        if self.no_log || !self.services.events.wants_output() {
            return call;
        }
        let (events, site) = (self.services.events.clone(), self.site.clone());
        // A host may print faster than the terminal shows, and the rest waits in memory.
        let mut room = MAX_FOLLOWED_BYTES;
        call.with_output(move |stream, bytes| {
            let shown = match room {
                0 => return,
                room if bytes.len() < room => bytes,
                _ => &b"\n[the rest of this output is not followed]\n"[..],
            };
            room = room.saturating_sub(bytes.len());
            events.emit(Event::Output { site: site.clone(), stream, bytes: shown.into() })
        })
    }
}

pub(crate) fn connection_keywords(
    written: &Keywords,
    renderer: &Renderer,
) -> Result<connect::Keywords> {
    let text =
        |keyword| written.text(keyword, renderer).map(|text| text.map(|text| text.to_string()));
    let become_enabled = written.flag(Keyword::Become, renderer)?;
    Ok(connect::Keywords {
        connection: text(Keyword::Connection)?,
        port: written.number(Keyword::Port, renderer)?.map(|port| port as i64),
        remote_user: text(Keyword::RemoteUser)?,
        become_enabled,
        become_user: text(Keyword::BecomeUser)?,
        become_method: text(Keyword::BecomeMethod)?,
        become_flags: text(Keyword::BecomeFlags)?,
        become_exe: text(Keyword::BecomeExe)?,
    })
}
