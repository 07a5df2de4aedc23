//! One pass of a task: decides whether it runs, renders it into a [`Step`], and concludes it.

use std::borrow::Cow;
use std::pin::pin;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use dsl::map;
use dsl::model::{self, Keyword, Meta, Register, Written};
use dsl::template::{Renderer, Whose, deadline};
use dsl::value::{Map, Text, Trust, Value};
use dsl::variables::{Connection, Subject, World};
use engine_core::events::{Consequence, Status};
use engine_core::task::{seconds, time_limit};
use engine_core::{Dispatch, Effect, Fault, Result};

use super::attempt::seeing;
use super::progress::Progress;
use super::verdict::{Flag, Verdict};
use super::{Services, arguments, attempt};
use crate::actions;
use crate::executor::Executor;
use crate::step::{Delegate, JobLimits, Step, warn_of_delimiters};

/// A task with its variables, those of one loop item among them.
pub(super) struct Pass<'a> {
    pub services: &'a Services,
    pub dispatch: &'a Dispatch,
    /// With what earlier items have set.
    pub world: World,
    pub loop_variables: Map,
    pub progress: Progress,
    pub renderer: Renderer,
    /// What its renders may take before its action, and again after it.
    pub time_limit: Option<Duration>,
    delegate: Option<Delegate>,
}

impl<'a> Pass<'a> {
    pub fn new(
        services: &'a Services,
        dispatch: &'a Dispatch,
        world: World,
        loop_variables: Map,
    ) -> Result<Self> {
        let progress = Progress::new(world.constants.loader.settings().release());
        Self::for_delegate(None, services, dispatch, world, loop_variables, progress)
    }

    /// A pass of this task's loop.
    pub fn for_item(&self, world: World, loop_variables: Map, progress: Progress) -> Result<Self> {
        Self::for_delegate(None, self.services, self.dispatch, world, loop_variables, progress)
    }

    /// The same pass with other variables.
    pub fn in_world(&self, world: World) -> Result<Self> {
        self.again(self.delegate.clone(), world)
    }

    fn again(&self, delegate: Option<Delegate>, world: World) -> Result<Self> {
        let (loop_variables, progress) = (self.loop_variables.clone(), self.progress.clone());
        Self::for_delegate(delegate, self.services, self.dispatch, world, loop_variables, progress)
    }

    fn for_delegate(
        delegate: Option<Delegate>,
        services: &'a Services,
        dispatch: &'a Dispatch,
        world: World,
        loop_variables: Map,
        progress: Progress,
    ) -> Result<Self> {
        let Dispatch { play, task, site, .. } = dispatch;
        let connection = match &delegate {
            _ if matches!(task.action, model::Action::Meta(_)) => Connection::Unknown,
            Some(delegate) => Connection::Delegate(delegate.subject.clone()),
            None => Connection::Own,
        };
        let mut renderer = progress
            .over(variables(services, dispatch, &world, &loop_variables, connection)?, task);
        if let Some(Delegate { name, subject }) = &delegate {
            let theirs =
                world.task_renderer(subject.clone(), Connection::Own, play, &task.scope)?;
            let theirs = theirs.of(Whose::Delegate(name.clone()));
            let theirs = theirs.with(map! { "inventory_hostname" => &site.host }).into_view();
            renderer = renderer.with(map! { "ansible_delegated_vars" => map! { name => theirs } });
        }
        let time_limit = time_limit(task, &renderer, services.defaults.timeout_seconds);
        let mut pass = Self {
            services,
            dispatch,
            world,
            loop_variables,
            progress,
            renderer,
            time_limit,
            delegate,
        };
        if pass.is_concealed() {
            pass.renderer = pass.renderer.with(map! { "ansible_no_log" => true });
        }
        Ok(pass)
    }

    /// For the loop's items and the delegate's name, which the connection depends on.
    pub fn renderer_before_connection(&self) -> Result<Renderer> {
        let Self { services, dispatch, world, loop_variables, progress, .. } = self;
        let renderer = variables(services, dispatch, world, loop_variables, Connection::Unknown)?;
        Ok(progress.over(renderer, &dispatch.task))
    }

    /// A `no_log` that cannot be worked out may have been meant to be true.
    pub fn is_concealed(&self) -> bool {
        let no_log = deadline::during(self.time_limit, || self.flag(Keyword::NoLog));
        no_log.unwrap_or(Some(true)).unwrap_or(self.services.defaults.no_log)
    }

    pub async fn run(&self) -> Verdict {
        #[cfg(debug_assertions)]
        if matches!(self.renderer.variable("understudy_fault"), Ok(Some(fault)) if fault.as_str() == Some("panic"))
        {
            panic!("a fault was injected");
        }
        let run = pin!(async { self.conclude(self.run_on_executor().await) });
        deadline::over(self.time_limit, run).await
    }

    /// The delegate is settled first, because `when` sees its connection.
    async fn run_on_executor(&self) -> Result<Verdict> {
        let task = &self.dispatch.task;
        let name = match task.action {
            model::Action::Module => match self.delegate_name() {
                Ok(name) => name,
                // `when: x is defined` may guard `delegate_to: "{{ x }}"`.
                Err(fault) => return self.skipped()?.ok_or(fault),
            },
            model::Action::Meta(_) => self.delegate_name().unwrap_or_default(),
            model::Action::Include(_) => None,
        };
        let delegated = name.map(|name| self.delegated_to(name)).transpose()?;
        let pass = delegated.as_ref().unwrap_or(self);
        match pass.skipped()? {
            Some(skipped) => Ok(skipped),
            None => pass.carry_out(pass.executor()?).await,
        }
    }

    /// The verdict, if `when` does not hold.
    pub fn skipped(&self) -> Result<Option<Verdict>> {
        let task = &self.dispatch.task;
        if let model::Action::Meta(Meta::Noop | Meta::RefreshInventory | Meta::ResetConnection) =
            task.action
        {
            if task.keywords().has(Keyword::When) {
                self.services.events.warn("noop, refresh_inventory and reset_connection do not support the when conditional");
            }
            return Ok(None);
        }
        let reason = match task.action {
            model::Action::Meta(meta) => {
                let host = &self.dispatch.site.host;
                let consequence = match meta {
                    Meta::ClearFacts => format!("not clearing facts and fact cache for {host}"),
                    Meta::ClearHostErrors => format!("not clearing host error state for {host}"),
                    Meta::EndBatch => "continuing current batch".into(),
                    Meta::EndPlay => "continuing play".into(),
                    Meta::FlushHandlers => format!("not running handlers for {host}"),
                    _ => format!("continuing execution for {host}"),
                };
                format!("{} conditional evaluated to False, {consequence}", meta.name()).into()
            }
            _ => Cow::from("Conditional result was False"),
        };
        let skipped = |condition: &Written| {
            if matches!(task.action, model::Action::Meta(_)) {
                self.services.events.note(2, format!("META: {reason}"));
            }
            Verdict::new(map! {
                "changed" => false,
                "skipped" => true,
                "skip_reason" => &*reason,
                "false_condition" => condition.value.with_trust(Trust::Data),
            })
        };
        let conditions = || task.keywords().all(Keyword::When);
        if conditions().any(|it| it.value.needs_rendering()) && !self.is_concealed() {
            conditions().for_each(|it| warn_of_delimiters(self.renderer.loader(), it));
        }
        Ok(self.first_false(Keyword::When, &self.renderer)?.map(skipped))
    }

    /// For `when` and `until`.
    pub fn first_false(
        &self,
        keyword: Keyword,
        renderer: &Renderer,
    ) -> Result<Option<&'a Written>> {
        self.dispatch.task.keywords().first_false(keyword, renderer).map_err(|mut mistake| {
            if renderer.release().reworded_verdicts {
                let article = if keyword == Keyword::Until { "An" } else { "A" };
                mistake.message = format!(
                    "{article} '{}' expression failed: {}",
                    keyword.name(),
                    mistake.message
                );
            }
            mistake.into()
        })
    }

    pub fn executor(&self) -> Result<Executor<'a>> {
        let (Dispatch { task, site, host, play, .. }, renderer) = (self.dispatch, &self.renderer);
        let defaults = &self.services.defaults;
        let module = match task.action_name.is_template() {
            true => renderer.render(&(&task.action_name).into())?.to_string().into(),
            false => task.action_name.clone(),
        };
        let is_module = matches!(task.action, model::Action::Module);
        if is_module {
            // These count only afterwards, but a mistake in one must stop the task before it runs.
            self.flag(Keyword::IgnoreErrors)?;
            self.flag(Keyword::IgnoreUnreachable)?;
            self.notifications()?;
        }
        let route = self
            .services
            .means
            .catalog
            .route(&module, &task.scope.collections())
            .map_err(Fault::broken)?;
        let action = actions::on(&route);
        let verbatim =
            if is_module { action.map_or(&[][..], |action| action.conditions) } else { &["apply"] };
        let step = Step {
            task: task.clone(),
            site: site.clone(),
            host: *host,
            world: self.world.clone(),
            play: play.clone(),
            loop_variables: self.loop_variables.clone(),
            renderer: renderer.clone(),
            delegate: self.delegate.clone(),
            args: arguments::render(
                task,
                &module,
                verbatim,
                &self.services.means.catalog,
                renderer,
            )?,
            environment: if is_module {
                arguments::environment(task, renderer)?
            } else {
                Default::default()
            },
            check_mode: self.flag(Keyword::CheckMode)?.unwrap_or(defaults.check_mode),
            diff: self.flag(Keyword::Diff)?.unwrap_or(defaults.diff),
            no_log: self.flag(Keyword::NoLog)?.unwrap_or(defaults.no_log),
            verbosity: defaults.verbosity,
            job: self.job()?,
            events: self.services.events.clone(),
            notes: Mutex::default(),

            executor_variables: OnceLock::new(),

            module,
        };
        Ok(Executor::new(&self.services.means, step, route, action.is_some()))
    }

    pub async fn carry_out(&self, mut host: Executor<'_>) -> Result<Verdict> {
        if let Some(rehearsal) = &self.services.means.rehearsal
            && matches!(host.step.task.action, model::Action::Module)
            && let Some(spared) = Box::pin(super::trial::admit(rehearsal, self, &mut host)).await?
        {
            return Ok(spared);
        }
        let step = &host.step;
        let mut verdict = match &step.task.action {
            model::Action::Module => {
                attempt::until_done(self, &host).await.unwrap_or_else(Verdict::of_fault)
            }
            model::Action::Include(_) => attempt::include(step),
            model::Action::Meta(meta) => attempt::meta(&self.services.means, &host, *meta).await?,
        };
        verdict.delegate = step.delegate_label();
        if let Some(delegate) = &step.delegate
            && self.flag(Keyword::DelegateFacts)? == Some(true)
        {
            for effect in verdict.notes.effects.iter_mut().filter(|effect| effect.sets_variables())
            {
                *effect = Effect::OnDelegate(delegate.name.clone(), Box::new(effect.clone()));
            }
        }
        if matches!(verdict.status(), Status::Ok | Status::Changed)
            && matches!(step.task.action, model::Action::Module)
        {
            verdict.notes.effects.extend(self.notifications()?.into_iter().map(Effect::Notify));
        }
        Ok(verdict)
    }

    /// Applies the keywords that hold however the pass has ended.
    pub fn conclude(&self, verdict: Result<Verdict>) -> Verdict {
        let mut verdict = verdict.unwrap_or_else(Verdict::of_fault);
        if let Some(limit) = deadline::missed().filter(|_| verdict.is(Flag::Failed)) {
            verdict.note_timeout(&self.dispatch.task.action_name, limit);
        }
        let consequence = |keyword| match deadline::during(self.time_limit, || self.flag(keyword)) {
            Ok(Some(true)) => Consequence::Ignored,
            _ => Consequence::Fatal,
        };
        let release = self.renderer.settings().release();
        let has_failed = verdict.is(Flag::Failed) || verdict.is(Flag::Unreachable);
        if has_failed || release.uniform_results && self.dispatch.task.looping.is_some() {
            verdict.on_failure = consequence(Keyword::IgnoreErrors);
            verdict.on_unreachable = consequence(Keyword::IgnoreUnreachable);
        }
        if has_failed {
            verdict.word_failure_as(release);
            verdict.suggest_from(&self.renderer);
        } else if release.uniform_results {
            verdict.set(Flag::Failed, false);
        }
        verdict.notes.concealed |= self.is_concealed();
        verdict
    }

    /// Works out what `register` asks for, at the end of a task that has no loop.
    pub fn project(&self, verdict: Verdict) -> Verdict {
        self.project_from(|verdict| seeing(self, verdict), verdict)
    }

    /// A projection that fails makes the task fail, and the others are still set.
    pub fn project_from(
        &self,
        variables: impl FnOnce(&Verdict) -> Result<Renderer>,
        mut verdict: Verdict,
    ) -> Verdict {
        let Register::Projections(expressions) = &self.dispatch.task.register else {
            return verdict;
        };
        let (renderer, mut faults) =
            (variables(&verdict).unwrap_or(self.renderer.clone()), Vec::new());
        for name in expressions.keys() {
            match deadline::during(self.time_limit, || renderer.variable(&name.to_string())) {
                Ok(Some(value)) if !value.is_omitted() => {
                    _ = verdict.projected.insert(name.clone(), value.with_trust(Trust::Data))
                }
                Ok(_) => {
                    faults.push(format!("Register projection '{name}' failed: it has no value"))
                }
                Err(error) => faults.push(format!("Register projection '{name}' failed: {error}")),
            }
        }
        if faults.is_empty() {
            return verdict;
        }
        let earlier = verdict.result.get("msg").filter(|_| verdict.is(Flag::Failed));
        let message =
            earlier.map(Value::to_string).into_iter().chain(faults).collect::<Vec<_>>().join("\n");
        verdict.result.extend(map! { "failed" => true, "msg" => message.as_str() });
        self.conclude(Ok(Verdict { is_excused: false, cause: Some(message), ..verdict }))
    }

    fn flag(&self, keyword: Keyword) -> Result<Option<bool>> {
        Ok(self.dispatch.task.keywords().flag(keyword, &self.renderer)?)
    }

    pub fn number(&self, keyword: Keyword) -> Result<Option<f64>> {
        Ok(self.dispatch.task.keywords().number(keyword, &self.renderer)?)
    }

    /// An empty name turns delegation off only if it is written so.
    fn delegate_name(&self) -> Result<Option<Text>> {
        let keywords = self.dispatch.task.keywords();
        let Some(innermost) = keywords.all(Keyword::DelegateTo).next_back() else {
            return Ok(None);
        };
        if innermost.value.as_str() == Some("") && !self.renderer.release().refuses_empty_delegate {
            return Ok(None);
        }
        Ok(keywords.name(Keyword::DelegateTo, &self.renderer_before_connection()?)?)
    }

    fn delegated_to(&self, name: Text) -> Result<Self> {
        if name.is_empty() {
            return Err(Fault::broken("Empty hostname produced from delegate_to"));
        }
        let known = self.world.inventory.find(&name);
        let subject = known.map_or_else(|| Subject::Stranger(name.clone()), Subject::Host);
        self.again(Some(Delegate { name, subject }), self.world.clone())
    }

    fn job(&self) -> Result<Option<JobLimits>> {
        let Some(limit) = self.number(Keyword::Async)?.filter(|limit| limit.trunc() != 0.0) else {
            return Ok(None);
        };
        let poll = self.number(Keyword::Poll)?.unwrap_or(self.services.defaults.poll_seconds);
        Ok(Some(JobLimits { limit: seconds(limit.trunc()), poll: seconds(poll.trunc()) }))
    }

    fn notifications(&self) -> Result<Vec<Text>> {
        let names = self
            .dispatch
            .task
            .keywords()
            .value(Keyword::Notify, &self.renderer)?
            .unwrap_or_default();
        let names = names.spread().iter();
        Ok(names.filter(|name| !name.is_null()).map(|name| Value::to_string(name).into()).collect())
    }
}

fn variables(
    services: &Services,
    Dispatch { host, play, task, site, .. }: &Dispatch,
    world: &World,
    loop_variables: &Map,
    connection: Connection<Subject>,
) -> Result<Renderer> {
    let mut renderer = world.task_renderer(Subject::Host(*host), connection, play, &task.scope)?;
    if !loop_variables.is_empty() {
        renderer = renderer.with(loop_variables.clone());
    }
    if services.means.rehearsal.as_ref().is_some_and(|it| it.is_without_stage(&site.host)) {
        renderer = renderer.with(map! { "ansible_check_mode" => true });
    }
    Ok(renderer)
}
