//! A task in a rehearsal: where it may run, and what its result is worth.

use std::sync::Arc;

use connect::{LinkError, Stage};
use dsl::map;
use dsl::model::Keyword;
use dsl::parser::key_value::FREE_FORM;
use dsl::value::Value;
use engine_core::rehearsal::Standing::{self, NotTried, Predicted, Rehearsed};
use engine_core::{Fault, Property, Result};
use itertools::Itertools;
use plugins::Route;
use wire::stage::{NOTES, Note, Prediction};

use super::prepare::Pass;
use super::verdict::{Flag, Verdict};
use crate::actions;
use crate::executor::Executor;
use crate::rehearsal::{Findings, Rehearsal, signs};
use crate::step::{Step, connection_keywords};

/// Gives the step its stage, or else puts it in check mode. A verdict means that it cannot run.
pub(super) async fn admit(
    rehearsal: &Rehearsal,
    pass: &Pass<'_>,
    host: &mut Executor<'_>,
) -> Result<Option<Verdict>> {
    let (site, action) = (host.step.site.clone(), actions::on(host.route()));
    let has = |property| action.is_some_and(|it| it.has(property));
    rehearsal.with(&site, |it| (it.only_checked, it.was_refused) = (None, false));
    if action.is_some_and(|it| !it.reaches_host()) {
        return Ok(None);
    }
    let target = host.target()?;
    let reason = match rehearsal.stages.place(&target, || as_root(pass, &host.step)).await {
        Ok(Ok(_)) if has(Property::ActsOutside) => "it acts beyond the stage".into(),
        Ok(Ok(stage)) => return conceal(rehearsal, &host.step, stage).await.map(|()| None),
        Ok(Err(_)) if target.is_local() => "it runs on the controller".into(),
        Ok(Err(why)) => {
            let name = target.name();
            if rehearsal.note_without_stage(name, &why) {
                host.step
                    .events
                    .warn(format!("{name} has no stage, and runs in check mode: {why}."));
            }
            "the host has no stage".into()
        }
        Err(_) if has(Property::AwaitsHost) => "the host cannot be reached yet".into(),
        Err(error) => {
            rehearsal.with(&site, |it| it.add_doubt(NotTried, "the host cannot be reached".into()));
            return Err(error.into());
        }
    };
    // Even in check mode a job leaves a record on its host.
    (host.step.check_mode, host.step.job) = (true, None);
    if has(Property::WatchesJob) {
        rehearsal.with(&site, |it| it.add_doubt(NotTried, reason));
        return Ok(Some(Verdict::new(map! { "changed" => false, "skipped" => true })));
    }
    rehearsal.with(&site, |it| it.only_checked = Some(reason));
    Ok(None)
}

/// The step's own login, with whatever way to root its variables give.
fn as_root(pass: &Pass<'_>, step: &Step) -> connect::Result<connect::Target> {
    let unknown = |_| LinkError::Failed("the way to root cannot be worked out".into());
    let keywords = connection_keywords(step.task.keywords(), &step.renderer).map_err(unknown)?;
    let variables = step.executor_variables().map_err(unknown)?.with(map! {
        "ansible_become" => true,
        "ansible_become_user" => "root",
        "ansible_sudo_user" => "root",
        "ansible_su_user" => "root",
        "ansible_doas_user" => "root",
    });
    pass.services.means.connections.target(&variables, step.executor(), &keywords)
}

/// What a task writes under `no_log` or `diff: false` is not shown in the end either.
async fn conceal(rehearsal: &Rehearsal, step: &Step, stage: Arc<Stage>) -> Result<()> {
    let is_told = |it: &mut Findings| it.concealing.iter().any(|told| Arc::ptr_eq(told, &stage));
    if (step.no_log || !step.diff) && !rehearsal.with(&step.site, is_told) {
        stage.conceal().await?;
        // Nobody waits for such a job, so it may write until the end.
        if step.job.is_none_or(|job| job.poll.is_some()) {
            rehearsal.with(&step.site, |it| it.concealing.push(stage));
        }
    }
    Ok(())
}

/// Judges one attempt. Gives false if it was not tried, so that another would be in vain.
pub(super) async fn review(
    rehearsal: &Rehearsal,
    pass: &Pass<'_>,
    host: &Executor<'_>,
    verdict: &mut Verdict,
) -> Result<bool> {
    let step = &host.step;
    let notes =
        verdict.result.shift_remove(NOTES).map(|notes| serde_json::from_value(notes.to_json()));
    let notes: Vec<Note> = notes.and_then(|notes| notes.ok()).unwrap_or_default();
    if actions::on(host.route()).is_some_and(|it| !it.reaches_host()) {
        return Ok(true);
    }
    let has_failed = verdict.is(Flag::Failed);
    let (only_checked, was_refused) =
        rehearsal.with(&step.site, |it| (it.only_checked.clone(), it.was_refused));
    let finding = match only_checked {
        Some(reason) if was_refused || verdict.is(Flag::Skipped) => {
            Some(Finding::doubt(NotTried, format!("{reason}, and check mode does not cover it")))
        }
        Some(reason) => {
            Some(Finding { standing: Predicted, reason, casts_doubt: verdict.is(Flag::Changed) })
        }
        None if notes.contains(&Note::Full) || has_failed && signs::lacks_room(&verdict.result) => {
            return Err(overflow(rehearsal, pass, host).await?);
        }
        None => on_stage(host, verdict, &notes).map(|it| it.unless_hidden(step)),
    };
    let Some(Finding { standing, reason, casts_doubt }) = finding else { return Ok(true) };
    let is_ignored =
        step.task.keywords().flag(Keyword::IgnoreErrors, &step.renderer)? == Some(true);
    if standing == NotTried && has_failed && !is_ignored {
        // The real run would probably go on, so the rehearsal does.
        verdict.result.extend(map! { "failed" => false, "changed" => false, "skipped" => true });
        verdict.cause = None;
    }
    let add = if casts_doubt { Findings::add_doubt } else { Findings::add };
    rehearsal.with(&step.site, |it| add(it, standing, reason));
    Ok(standing != NotTried)
}

struct Finding {
    standing: Standing,
    reason: String,
    casts_doubt: bool,
}

impl Finding {
    fn doubt(standing: Standing, reason: String) -> Self {
        Self { standing, reason, casts_doubt: true }
    }

    /// A reason may quote the task's arguments.
    fn unless_hidden(self, step: &Step) -> Self {
        let is_hidden = step.no_log || step.site.task.is_labelled;
        Self { reason: if is_hidden { "the task hides why".into() } else { self.reason }, ..self }
    }
}

/// Nothing if the task was simply rehearsed.
fn on_stage(host: &Executor<'_>, verdict: &Verdict, notes: &[Note]) -> Option<Finding> {
    let withheld =
        notes.iter().find_map(|it| if let Note::Withheld(why) = it { Some(why) } else { None });
    if let Some(why) = withheld {
        return Some(Finding::doubt(NotTried, why.clone()));
    }
    match (lack(host, verdict, notes), verdict.is(Flag::Failed)) {
        (Some(lack), true) => {
            Some(Finding::doubt(NotTried, format!("it failed, and seems to need {lack}")))
        }
        (Some(lack), false) => Some(Finding::doubt(Rehearsed, format!("it seems to need {lack}"))),
        (None, _) => prediction(notes, verdict.is(Flag::Changed)),
    }
}

/// What the task may have reached for that a stage does not have.
fn lack(host: &Executor<'_>, verdict: &Verdict, notes: &[Note]) -> Option<String> {
    let (step, result) = (&host.step, &verdict.result);
    let runs_line = step.site.task.has(Property::NeedsLine);
    let is_opaque = runs_line || matches!(host.route(), Route::Bridge(_));
    let has_trouble = verdict.is(Flag::Failed) || result.get("rc").is_some_and(Value::is_truthy);
    let missed =
        notes.iter().find_map(|it| if let Note::Missed(what) = it { Some(&**what) } else { None });
    let texts = |keys: &[&str]| {
        let values = keys.iter().filter_map(|key| step.given(key)).flat_map(Value::spread);
        values.map(Value::to_string).join(" ")
    };
    let subject = match runs_line {
        true if verdict.is(Flag::Skipped) => None,
        true => signs::subject(&texts(&[FREE_FORM, "cmd", "argv"])),
        false => signs::device(&texts(&["path", "dest", "dev", "device"])),
    };
    let complaint = (is_opaque && has_trouble).then(|| signs::complaint(result)).flatten();
    subject.or(complaint).or(missed).map(String::from)
}

fn prediction(notes: &[Note], has_changed: bool) -> Option<Finding> {
    let predicted = |reason: &str, casts_doubt| {
        Some(Finding { standing: Predicted, reason: reason.into(), casts_doubt })
    };
    let deeds: Vec<_> = notes
        .iter()
        .filter_map(|it| if let Note::Predicted(it) = it { Some(it) } else { None })
        .collect();
    match () {
        // The services that a package would start are listed in the end.
        () if notes.iter().any(|note| matches!(note, Note::Installed(..))) => None,
        () if !deeds.is_empty() => {
            let mounts = deeds.iter().any(|deed| matches!(deed, Prediction::Mount { .. }));
            predicted(&format!("it would {}", deeds.iter().join(", ")), mounts)
        }
        () if notes.contains(&Note::Checked) => predicted("it acts beyond the stage", has_changed),
        () if notes.contains(&Note::Assumed) => {
            predicted("no service runs on a stage, so it did not wait", false)
        }
        () if notes.contains(&Note::Observed) => {
            predicted("it went by the real host's state", false)
        }
        () => None,
    }
}

/// Ends a stage that is full, since no later result could be trusted.
async fn overflow(rehearsal: &Rehearsal, pass: &Pass<'_>, host: &Executor<'_>) -> Result<Fault> {
    let placement = rehearsal.stages.place(&host.target()?, || as_root(pass, &host.step)).await?;
    let stage = placement.map_err(Fault::broken)?;
    let message = format!(
        "The stage has reached its cap of {} MB. It is kept in the host's memory: if there is \
         room, raise the cap with UNDERSTUDY_STAGE_MB.",
        stage.cap_mb
    );
    stage.abandon(message.clone()).await;
    Ok(Fault::broken(message))
}
