//! Executes a step, judges its result, and tries again as `until` asks.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use connect::unless_agentless;
use dsl::diagnostic::Diagnostic;
use dsl::map;
use dsl::model::{Keyword, Meta, Register};
use dsl::parser::IncludeRequest;
use dsl::parser::key_value::FREE_FORM;
use dsl::template::{Renderer, deadline};
use dsl::value::Map;
use engine_core::events::Event;
use engine_core::task::seconds;
use engine_core::{Effect, Fault, Property, Result};
use futures_util::future::BoxFuture;

use super::host_result;
use super::prepare::Pass;
use super::verdict::{Flag, Verdict, censor};
use crate::actions::{self, Action, Run};
use crate::executor::{Executor, Means};
use crate::jobs::wait_for_retry;
use crate::step::Step;

pub(super) async fn until_done(pass: &Pass<'_>, host: &Executor<'_>) -> Result<Verdict> {
    let (step, action) = (&host.step, actions::on(host.route()));
    let retries = retries(pass, step)?;

    if let Some(queue) = &pass.services.queue
        && action.is_none_or(|it| it.reaches_host() && !it.has(Property::AwaitsHost))
    {
        Box::pin(queue.admit(&pass.services.means.connections, step, &host.target()?)).await?;
    }
    let mut attempt = 0;
    loop {
        deadline::check_interruption()?;
        attempt += 1;
        let mut verdict = match within_timeout(pass, host, action).await? {
            Ok(verdict) if verdict.is(Flag::Unreachable) => return Ok(verdict),
            Ok(verdict) => verdict,
            Err(limit) => return Ok(timed_out(step, limit)),
        };
        if retries > 0 {
            verdict.result.insert("attempts".into(), attempt.into());
        }
        judge(pass, &mut verdict)?;
        if let Some(rehearsal) = &pass.services.means.rehearsal
            && !Box::pin(super::trial::review(rehearsal, pass, host, &mut verdict)).await?
        {
            return Ok(verdict);
        }
        if retries == 0 || is_done(pass, &verdict)? {
            return Ok(verdict);
        }
        if attempt > retries {
            verdict.is_excused =
                step.task.keywords().has(Keyword::FailedWhen) && !verdict.is(Flag::Failed);
            verdict.result.insert("attempts".into(), retries.into());
            let is_cleared = verdict.is_excused && step.settings().release().uniform_results;
            verdict.set(Flag::Failed, !is_cleared);
            return Ok(verdict);
        }
        let is_hidden = step.no_log || verdict.notes.concealed;
        let shown = if is_hidden { censor(&verdict.result) } else { verdict.result.clone() };
        let (site, retries_left) = (step.site.clone(), retries - attempt + 1);
        step.events.emit(Event::Retrying { site, retries_left, result: Arc::new(shown) });
        let delay = pass.number(Keyword::Delay)?.unwrap_or(5.0);
        let delay =
            if delay < 0.0 { Duration::from_secs(1) } else { seconds(delay).unwrap_or_default() };
        let desk =
            || action.filter(|it| it.has(Property::WatchesJob)).and_then(|_| host.desk().ok());
        let _stir = pass.services.means.stir()?;
        Box::pin(wait_for_retry(desk, &verdict.result, delay)).await;
    }
}

fn retries(pass: &Pass<'_>, step: &Step) -> Result<u64> {
    let has_until = step.task.keywords().has(Keyword::Until);
    let retries = pass
        .number(Keyword::Retries)?
        .map_or(if has_until { 3 } else { 0 }, |retries| retries as u64);
    if has_until && retries == 0 {
        let warning = Diagnostic::new(
            "With 'retries: 0' the task runs once, and its 'until' is not checked.",
        );
        step.events.emit(Event::Warning(warning.at(&step.task.span)));
    }
    Ok(retries)
}

/// In seconds, as in Ansible.
const LONGEST_TIMEOUT: f64 = 1e8;

/// One run of the action, or the `timeout` that stopped it.
async fn within_timeout(
    pass: &Pass<'_>,
    host: &Executor<'_>,
    action: Option<&Action>,
) -> Result<std::result::Result<Verdict, Duration>> {
    let period =
        pass.number(Keyword::Timeout)?.unwrap_or(pass.services.defaults.timeout_seconds).trunc();
    if !(0.0..=LONGEST_TIMEOUT).contains(&period) {
        return Err(Fault::broken(format!(
            "Timeout {period} is invalid, it must be between 0 and {LONGEST_TIMEOUT}."
        )));
    }
    let _stir =
        (!only_calls(&host.step, action)).then(|| pass.services.means.stir()).transpose()?;
    let execution = pin!(async {
        match (execute(pass, host, action).await, deadline::missed()) {
            (Ok(verdict), _) if !verdict.is(Flag::Failed) => Ok(Ok(verdict)),
            (_, Some(limit)) => Ok(Err(limit)),
            (ended, None) => ended.map(Ok),
        }
    });
    let execution = deadline::over(seconds(period), execution);
    // A job has a limit of its own, and is launched at once.
    match seconds(period).filter(|_| host.step.job.is_none()) {
        None => execution.await,
        Some(limit) => tokio::time::timeout(limit, execution).await.unwrap_or(Ok(Err(limit))),
    }
}

/// Whether the step can change nothing but through calls, of which an agent's session keeps track.
fn only_calls(step: &Step, action: Option<&Action>) -> bool {
    match action {
        Some(action) if !action.reaches_host() => !action.has(Property::Prompts),
        _ => step.job.is_none() && action.is_none_or(|it| it.has(Property::OnlyCalls)),
    }
}

async fn execute(pass: &Pass<'_>, host: &Executor<'_>, action: Option<&Action>) -> Result<Verdict> {
    let step = &host.step;
    let ended = match action {
        Some(action) if step.job.is_some() && !action.has(Property::TakesAsync) => {
            Err(Fault::failed(format!("This action ({}) does not support async.", action.name)))
        }
        Some(Action { run: Run::OnController(run), .. }) => run(step).await,
        Some(Action { run: Run::OnHost(run), .. }) => on_host(pass, host, run(step, host)).await,
        None => on_host(pass, host, Box::pin(host.run_routed())).await,
    };
    let result = match ended {
        Err(_) if host.was_refused() => map! { "skipped" => true },
        Err(fault @ Fault::Failed { .. }) => fault.into_result(),
        other => other?,
    };
    let mut verdict = Verdict { notes: step.take_notes(), ..Verdict::new(result) };
    if action.is_none_or(Action::reaches_host) {
        host_result::read(step, &mut verdict);
    }
    if step.settings().release().results_hold_warnings {
        verdict.list_warnings();
    }
    verdict.result.entry("failed".into()).or_insert(false.into());
    verdict.result.entry("changed".into()).or_insert(false.into());
    Ok(verdict)
}

/// Does the work `with_agent`, or else leaves the whole action to Ansible's plugins.
async fn on_host(
    pass: &Pass<'_>,
    host: &Executor<'_>,
    with_agent: BoxFuture<'_, Result<Map>>,
) -> Result<Map> {
    let target = match host.hosted_target() {
        Some(target) => target,
        None => match unless_agentless(with_agent).await {
            Ok(ended) => return ended,
            Err(why) => host.hand_over(why)?,
        },
    };
    host.permit_hosted()?;
    let _stir = pass.services.means.stir()?;
    if let Some(queue) = &pass.services.queue {
        Box::pin(queue.admit(&pass.services.means.connections, &host.step, &target)).await?;
    }
    host.run_hosted(&target).await
}

fn timed_out(step: &Step, limit: Duration) -> Verdict {
    let period = limit.as_secs();
    let message = match step.settings().release().reworded_task_errors {
        true => format!("Timed out after {period} second(s)."),
        false => format!(
            "The {} action failed to execute in the expected time frame ({period}) and was terminated",
            step.module
        ),
    };
    let mut verdict = Verdict::of_fault(Fault::broken(message));
    verdict.note_timeout(&step.module, limit);
    verdict
}

/// `changed_when`, then `failed_when`. An error in either fails the task and keeps its result.
fn judge(pass: &Pass<'_>, verdict: &mut Verdict) -> Result<()> {
    let keywords = pass.dispatch.task.keywords();
    for (keyword, flag) in
        [(Keyword::ChangedWhen, Flag::Changed), (Keyword::FailedWhen, Flag::Failed)]
    {
        if !keywords.has(keyword) || verdict.is(Flag::Skipped) {
            continue;
        }
        let answer =
            keywords.first_false(keyword, &seeing(pass, verdict)?).map(|unmet| unmet.is_none());
        let holds = answer.as_ref().ok().copied();
        verdict.note_answer(keyword.name(), answer, *pass.renderer.release());
        let Some(holds) = holds else { break };
        verdict.set(flag, holds);
    }
    Ok(())
}

fn is_done(pass: &Pass<'_>, verdict: &Verdict) -> Result<bool> {
    let keywords = pass.dispatch.task.keywords();
    if !keywords.has(Keyword::Until) {
        return Ok(!verdict.is(Flag::Failed));
    }
    Ok(pass.first_false(Keyword::Until, &seeing(pass, verdict)?)?.is_none())
}

/// The variables as they would be if the task ended with this verdict.
pub(super) fn seeing(pass: &Pass<'_>, verdict: &Verdict) -> Result<Renderer> {
    let (task, effects) = (&pass.dispatch.task, &verdict.notes.effects);
    let mut renderer = pass.renderer.clone();
    if effects.iter().any(Effect::sets_variables) {
        let mut world = pass.world.clone();
        effects.iter().for_each(|effect| effect.set_variables(&mut world, pass.dispatch.host));
        renderer = pass.in_world(world)?.renderer;
    }
    if let Register::Result(name) = &task.register {
        renderer = renderer.with(map! { name => verdict.result.clone() });
    }
    Ok(pass.progress.clone().and(verdict.result.clone()).over(renderer, task))
}

/// An include only says what it wants: the strategy owns the graph.
pub(super) fn include(step: &Step) -> Verdict {
    let mut arguments = step.args.clone();
    arguments.shift_remove("apply");
    let mut others = arguments.clone();
    let file = others.shift_remove(FREE_FORM).or_else(|| others.shift_remove("file"));
    let mut verdict = Verdict::new(map! { "changed" => false, "include_args" => others });
    verdict.result.extend(file.map(|file| ("include".into(), file)));
    let request = IncludeRequest { arguments, loop_variables: step.loop_variables.clone() };
    verdict.notes.effects.push(Effect::Include { request, label: None });
    verdict
}

pub(super) async fn meta(means: &Means, host: &Executor<'_>, meta: Meta) -> Result<Verdict> {
    if meta == Meta::ResetConnection {
        let _stir = means.stir()?;
        host.reach()?.reset().await;
        if let Some(target) = host.hosted_target() {
            Box::pin(host.reset_hosted(&target)).await?;
        }
    } else if meta == Meta::ClearFacts {
        host.forget_python();
    }
    let mut verdict = Verdict::new(map! { "changed" => false });
    verdict.notes.effects.push(Effect::Meta(meta));
    Ok(verdict)
}
