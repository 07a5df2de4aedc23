//! The host that does a step's work: all that an action may do there.
//!
//! A module runs natively if it can, and else as Ansible's own, through the bridge.

mod action_plugin;
mod bridged;
mod fence;
mod hosted;
mod lane;
mod library;
mod python;
mod syslog;

use std::num::NonZeroU64;
use std::sync::{Arc, Mutex, OnceLock};

use connect::{Call, Connections, Host, Hosts, Stir, Target};
use dsl::secrets;
use dsl::settings::ansible;
use dsl::spelling::short_name;
use dsl::template::Recorder;
use dsl::value::{Map, Value};
use engine_core::events::Event;
use engine_core::{Fault, Result};
use plugins::bridge::Bridge;
use plugins::{Catalog, Route};
use wire::arguments::Kind;
use wire::catalog;
use wire::invocation::{Behaviours, Invocation};
use wire::module::{NEW_SECRETS, Property, Reply};

use crate::jobs::{Desk, Jobs, Register, unprepared};
use crate::module_defaults::module_defaults;
use crate::rehearsal::Rehearsal;
use crate::step::{JobLimits, Step, checked, connection_keywords};
use hosted::{Seats, UsersPlugins};
use python::Pythons;

pub(crate) use lane::Lane;
pub use library::is_self_contained;

const MAX_FOLLOWED_BYTES: usize = 16 << 20;

/// What the executors of one run work with.
pub struct Means {
    pub connections: Arc<Connections>,
    pub hosts: Box<Hosts>,
    pub catalog: Arc<Catalog>,
    pub jobs: Register,
    pub rehearsal: Option<Rehearsal>,
    pub(crate) seats: Seats,
    pythons: Pythons,
}

impl Means {
    pub fn new(connections: Arc<Connections>, catalog: Arc<Catalog>) -> Self {
        connections.use_plugins(UsersPlugins::new(catalog.bridge.clone()));
        let (jobs, rehearsal, seats, pythons) = Default::default();
        Self { hosts: connections.hosts(), connections, catalog, jobs, rehearsal, seats, pythons }
    }

    /// From now on every host is behind the fence of a rehearsal.
    pub fn fenced(self, cap_mb: Option<u64>) -> Self {
        let stages = Arc::new(connect::Stages::new(self.connections.clone(), self.hosts, cap_mb));
        let rehearsal = Some(Rehearsal::new(stages.clone()));
        Self { hosts: Box::new(move |target| stages.host(target)), rehearsal, ..self }
    }

    /// To be held over a wait, or over work that no agent accounts for. Neither may come early.
    pub(crate) fn stir(&self) -> Result<Stir> {
        match dsl::guess::is_on() || Recorder::is_before_turn() {
            true => Err(Fault::broken("its turn has not come")),
            false => Ok(self.connections.traffic().stir()),
        }
    }
}

pub(crate) struct Executor<'a> {
    pub step: Step,
    means: &'a Means,
    route: Route,
    /// Whether a native action stands between the task and its modules.
    has_action: bool,
    lane: Mutex<Option<Lane>>,
    /// Worked out on first use, since many steps reach no host.
    target: OnceLock<Result<Target>>,
    /// The target, once this step has found that it has no agent.
    handed_over: OnceLock<Target>,
}

impl<'a> Executor<'a> {
    pub fn new(means: &'a Means, step: Step, route: Route, has_action: bool) -> Self {
        let (lane, target, handed_over) = Default::default();
        Self { step, means, route, has_action, lane, target, handed_over }
    }

    /// Its first call goes there, and not to the host.
    pub fn through(self, lane: Lane) -> Self {
        Self { lane: Some(lane).into(), ..self }
    }

    pub fn route(&self) -> &Route {
        &self.route
    }

    pub fn has_module(&self, name: &str) -> bool {
        self.means.catalog.route(name, &[]).is_ok()
    }

    pub fn desk(&self) -> Result<Desk> {
        let (target, variables) = (self.target()?, self.step.executor_variables()?);
        Ok(Desk::new(&self.means.hosts, target, &variables)?)
    }

    fn jobs(&self) -> Result<Jobs<'_>> {
        Ok(Jobs { step: &self.step, desk: self.desk()?, register: &self.means.jobs })
    }

    /// `async_status`, also for an action plugin that polls the job which it has started.
    pub async fn job_status(&self, args: &Map) -> Result<Map> {
        self.jobs()?.attend(args).await
    }

    pub fn target(&self) -> Result<Target> {
        let resolve = || {
            let keywords = connection_keywords(self.step.task.keywords(), &self.step.renderer)?;
            let variables = self.step.executor_variables()?;
            let target =
                self.means.connections.target(&variables, self.step.executor(), &keywords)?;
            if self.step.verbosity >= 4 && !self.step.no_log {
                self.step.events.note(4, target.describe());
            }
            Ok(target)
        };
        self.target.get_or_init(resolve).clone()
    }

    /// The host that does the work, as the become user. It connects on first use.
    pub fn reach(&self) -> Result<Arc<dyn Host>> {
        Ok((self.means.hosts)(&self.target()?))
    }

    pub fn invocation(&self, module: &str, args: &Map) -> Invocation {
        let release = self.step.settings().release();
        Invocation {
            module: short_name(module).into(),
            arguments: Value::map_to_json(args),
            environment: self.step.environment.clone(),
            check_mode: self.step.check_mode,
            diff: self.step.diff,
            no_log: self.step.no_log,
            verbosity: self.step.verbosity,
            shell: self.target().ok().and_then(|target| target.shell().map(String::from)),
            remote_tmp: self.target().ok().and_then(|it| it.remote_tmp().map(String::from)),
            interpreter: self.interpreter().unwrap_or_default(),
            ansible_version: release.version.into(),
            behaviours: Behaviours {
                append_needs_groups: release.append_needs_groups,
                diff_only_on_request: release.diff_only_on_request,
                edits_match_characters: release.edits_match_characters,
                has_cpe_name: release.has_cpe_name,
                masks_secrets: release.masks_secrets,
                repository_files_keep_names: release.repository_files_keep_names,
                reworded_download_errors: release.reworded_download_errors,
                reworded_module_errors: release.reworded_module_errors,
                reworded_verdicts: release.reworded_verdicts,
                serialization_profiles: release.serialization_profiles,
                user_returns_memberships: release.user_returns_memberships,
            },
            secrets: secrets::within(args),
            max_diff_size: self
                .step
                .settings()
                .int(&ansible::MAX_FILE_SIZE_FOR_DIFF)
                .ok()
                .map(|size| size.try_into().unwrap_or(0)),
            ..Invocation::default()
        }
    }

    /// The host's Python, if the user has named one.
    fn interpreter(&self) -> Result<Option<String>> {
        const DISCOVERY: [&str; 4] = ["auto", "auto_silent", "auto_legacy", "auto_legacy_silent"];
        let named = self.step.executor_variables()?.variable("ansible_python_interpreter")?;
        let named = named.filter(Value::is_truthy).map(|command| command.to_string());
        let named = named.or_else(|| self.step.settings().text(&ansible::INTERPRETER_PYTHON));
        Ok(named.filter(|command| !DISCOVERY.contains(&command.as_str())))
    }

    /// The limit on open files that the user has set for modules. -1 is the highest.
    fn open_files(&self) -> Result<Option<NonZeroU64>> {
        let limit = self.step.setting(&ansible::PYTHON_MODULE_RLIMIT_NOFILE)?;
        let limit = checked("python_module_rlimit_nofile", Kind::Int, &limit)?.as_i64();
        Ok(limit.and_then(|limit| NonZeroU64::new(limit.cast_unsigned())))
    }

    /// What `module_defaults` gives to a module that this action calls in the user's place.
    pub fn module_defaults(&self, module: &str) -> Result<Map> {
        let written = module_defaults(
            &self.means.catalog,
            &self.step.task.scope,
            module,
            &self.step.renderer,
        )?;
        Ok(self.step.renderer.render(&written.into())?.as_map().cloned().unwrap_or_default())
    }

    /// Runs any module on the host, as a job if the task has `async`. A module's own failure is a
    /// result with `failed`, not a [`Fault`].
    pub async fn run_module(&self, module: &str, args: &Map) -> Result<Map> {
        match self.means.catalog.route(module, &[]).map_err(Fault::broken)? {
            Route::Native(name) => self.call(Call::new(self.invocation(&name, args))).await,
            Route::Bridge(what) => self.run_for_action(module, &what, args).await,
        }
    }

    /// Runs a task that has no native action.
    pub async fn run_routed(&self) -> Result<Map> {
        match &self.route {
            Route::Native(name) => {
                self.call(Call::new(self.invocation(name, &self.step.args))).await
            }
            Route::Bridge(what) => self.run_task(what).await,
        }
    }

    /// Runs a native module, which may bring files along or send one back. If it declines, the
    /// bridge runs the whole task.
    pub async fn call(&self, call: Call) -> Result<Map> {
        self.settle(self.reply(call).await?).await
    }

    pub async fn settle(&self, reply: Reply) -> Result<Map> {
        match reply {
            Reply::Result(_) => python::result_of(reply),
            Reply::Declined(reason) => self.take_over(&reason).await,
        }
    }

    fn bridge(&self) -> &Bridge {
        &self.means.catalog.bridge
    }

    /// The host's answer to a call, which runs as a job if the task has `async`.
    async fn reply(&self, mut call: Call) -> Result<Reply> {
        // `invocation` cannot fail, and a module must not fall back on another Python in silence.
        self.interpreter()?;
        call.invocation.syslog = self.syslog(&call.invocation.module)?;
        call.invocation.open_files = self.open_files()?;
        let lane = engine_core::lock(&self.lane).take();
        match (self.step.job, lane) {
            (Some(limits), _) => Box::pin(self.run_as_job(call, limits)).await,
            (None, Some(lane)) => lane.run(self.streaming(call)).await,
            (None, None) => Ok(self.reach()?.run(self.streaming(call)).await?),
        }
    }

    async fn run_as_job(&self, call: Call, limits: JobLimits) -> Result<Reply> {
        let jobs = self.jobs()?;
        let invocation = call.into_self_contained().map_err(unprepared)?;
        let may_decline = invocation.python.is_none()
            && !catalog::has(&invocation.module, Property::NeverDeclines);
        let stand_in = match limits.poll.is_none() && may_decline {
            true => self.stand_in(&invocation).await,
            false => None,
        };
        // Only an action plugin can bring the controller's files to Ansible's module.
        if stand_in.is_some() && !invocation.attachments.is_empty() {
            return Ok(Reply::Declined("a job with 'poll: 0' needs the controller's files".into()));
        }
        jobs.run(invocation, stand_in, limits).await
    }

    /// Passes a command's output on as it comes, if a reporter wants it.
    fn streaming(&self, call: Call) -> Call {
        if self.step.no_log || !self.step.events.wants_output() {
            return call;
        }
        let (events, site) = (self.step.events.clone(), self.step.site.clone());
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

/// Takes the secrets that a module has listed out of its result, to be masked from now on.
pub fn note_secrets(result: &mut Map) {
    result.shift_remove(NEW_SECRETS).iter().for_each(secrets::register_all);
}
