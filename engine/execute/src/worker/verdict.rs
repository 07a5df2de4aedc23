//! How one pass of a task ended, and how much of that the user may see.

use std::sync::Arc;
use std::time::Duration;

use connect::TRAIL;
use dsl::diagnostic::{Diagnostic, Span, closest};
use dsl::map;
use dsl::model::Keyword;
use dsl::settings::Release;
use dsl::spelling::short_name;
use dsl::template::{Recorder, Renderer};
use dsl::value::{Map, Text, Trace, Value};
use dsl::variables::Provenance;
use engine_core::events::{Consequence, Part, Report, Site, Status};
use engine_core::{Dispatch, Effect, Fault, Outcome};

use crate::step::Notes;

const CENSORED: &str =
    "the output has been hidden due to the fact that 'no_log: true' was specified for this result";

pub(super) const FAILED: &str = "Task failed: ";
const NO_TRACEBACK: &str = "(traceback unavailable)";

/// What a result says of itself. The flags stay among its keys, where conditions read them and
/// modules set them, and several may hold at once. [`Verdict::status`] makes one [`Status`] of them.
#[derive(Clone, Copy)]
pub(super) enum Flag {
    Changed,
    Failed,
    Skipped,
    Unreachable,
}

impl Flag {
    pub fn key(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
            Self::Unreachable => "unreachable",
        }
    }

    pub fn is_in(self, result: &Value) -> bool {
        result.get(self.key()).is_some_and(Value::is_truthy)
    }
}

#[derive(Debug, Default)]
pub(super) struct Verdict {
    pub result: Map,
    pub notes: Notes,
    pub delegate: Option<Text>,
    /// Where the playbook is at fault, if it is more exact than the task.
    pub span: Option<Span>,
    /// The variables that lead from there to the cause.
    pub trace: Trace,
    /// The variable that an undefined name is nearly.
    pub meant: Option<Text>,
    /// Why it failed, if its result does not say so first.
    pub cause: Option<String>,
    /// `failed_when` has cleared a result that `until` then marked as failed, and has the last word.
    pub is_excused: bool,
    pub on_failure: Consequence,
    pub on_unreachable: Consequence,
    /// What `register` has projected. It is set however the task has ended.
    pub projected: Map,
}

impl Verdict {
    pub fn new(result: Map) -> Self {
        Self { result, ..Self::default() }
    }

    pub fn of_fault(fault: Fault) -> Self {
        let (span, trace) = match &fault {
            Fault::Broken { span, trace, .. } => (span.clone(), trace.clone()),
            _ => Default::default(),
        };
        Self { span, trace, ..Self::new(fault.into_result()) }
    }

    /// No result depends on the suggestion, so a new variable does not make the task another.
    pub fn suggest_from(&mut self, variables: &Renderer) {
        let names = || Recorder::unwatched(|| variables.variable_names());
        self.meant = self.trace.undefined().and_then(|name| closest(name, names()));
    }

    /// For a task whose variables cannot be had, so that any `no_log` may be true.
    pub fn unprepared(dispatch: &Dispatch, fault: Fault) -> Self {
        let mut verdict = Self::of_fault(fault);
        verdict.notes.concealed = dispatch.task.keywords().has(Keyword::NoLog);
        verdict
    }

    pub fn is(&self, flag: Flag) -> bool {
        self.result.get(flag.key()).is_some_and(Value::is_truthy)
    }

    pub fn set(&mut self, flag: Flag, value: bool) {
        self.result.insert(flag.key().into(), value.into());
    }

    pub fn status(&self) -> Status {
        match () {
            () if self.is(Flag::Failed) && !self.is_excused => Status::Failed(self.on_failure),
            () if self.is(Flag::Unreachable) => Status::Unreachable(self.on_unreachable),
            () if self.is(Flag::Skipped) => Status::Skipped,
            () if self.is(Flag::Changed) => Status::Changed,
            () => Status::Ok,
        }
    }

    /// Puts the action's warnings before those of its module.
    pub fn list_warnings(&mut self) {
        let mut all = std::mem::take(&mut self.notes.warnings);
        if !all.is_empty() {
            let listed = self.result.entry("warnings".into()).or_default();
            all.extend_from_slice(listed.as_list().unwrap_or_default());
            *listed = all.into();
        }
    }

    pub fn note_timeout(&mut self, module: &str, limit: Duration) {
        let frame = format!("the {} action", short_name(module));
        let details = map! { "period" => limit.as_secs(), "frame" => frame };
        self.result.insert("timedout".into(), details.into());
    }

    /// The answer of a `*_when`, or why it has none, which fails the task.
    pub fn note_answer(
        &mut self,
        keyword: &str,
        answer: Result<bool, Diagnostic>,
        release: Release,
    ) {
        let had_failed = self.is(Flag::Failed);
        let is_overruled = had_failed
            && match &answer {
                Ok(holds) => keyword == "failed_when" && (!holds || release.reworded_verdicts),
                Err(_) => release.uniform_results,
            };
        if is_overruled && release.failures_have_exception {
            let exception = self.result.shift_remove("exception").unwrap_or(NO_TRACEBACK.into());
            self.result.insert(format!("{keyword}_suppressed_exception").into(), exception);
        }
        let complaint = match &answer {
            Err(mistake) => Some(format!("failed: {}", mistake.message)),
            Ok(true) if keyword == "failed_when" => Some("evaluated to 'True'.".into()),
            Ok(_) => None,
        };
        if let Some(complaint) = complaint.filter(|_| release.reworded_verdicts) {
            let culprit = if had_failed { "Module" } else { "Action" };
            let cause = format!("{FAILED}{culprit} failed: A '{keyword}' expression {complaint}");
            // A message of the action's own is kept. So is any that ends a loop.
            let own = self.result.get("msg").filter(|it| it.is_truthy());
            if own.is_none_or(|it| it.to_string().starts_with(FAILED) && keyword != "break_when") {
                self.result.insert("msg".into(), cause.as_str().into());
            }
            self.cause = Some(cause);
        }
        let key = Value::from(format!("{keyword}_result"));
        match answer {
            Ok(holds) if release.uniform_results || keyword == "failed_when" => {
                _ = self.result.insert(key, holds.into())
            }
            Ok(_) => {}
            Err(mistake) => {
                self.set(Flag::Failed, true);
                self.result.insert(key, mistake.message.into());
                (self.span, self.trace) = (mistake.span, mistake.trace);
            }
        }
    }

    pub fn word_failure_as(&mut self, release: Release) {
        match (release.failures_have_exception, self.result.get_mut("msg")) {
            (true, _) => _ = self.result.entry("exception".into()).or_insert(NO_TRACEBACK.into()),
            (false, Some(Value::Str(message))) => {
                *message = message.trim_start_matches(FAILED).into()
            }
            (false, _) => {}
        }
    }

    pub fn report(&self, site: &Site, part: Part) -> Report {
        let (status, concealed) = (self.status(), self.notes.concealed);
        // The items of a loop have shown their own.
        let is_explained = matches!(part, Part::Summary) && self.cause.is_none();
        let has_cause = matches!(status, Status::Failed(_)) && !concealed && !is_explained;
        Report {
            site: site.clone(),
            delegate: self.delegate.clone().filter(|_| !concealed),
            status,
            result: Arc::new(if concealed { censor(&self.result) } else { self.result.clone() }),
            is_concealed: concealed,
            detail: if concealed { Default::default() } else { self.notes.detail },
            part: match part {
                Part::Item(_) if concealed => Part::Item("(censored due to no_log)".into()),
                other => other,
            },
            trial: None,
            cause: has_cause
                .then(|| self.cause().at(self.span.as_ref().unwrap_or(&site.task.span))),
        }
    }

    pub fn into_outcome(mut self, site: &Site, part: Part) -> Outcome {
        let mut effects = std::mem::take(&mut self.notes.effects);
        let inherit_change = || TRAIL.try_with(|trail| trail.inherit_change()).ok().flatten();
        match self.status() {
            Status::Changed => {}
            Status::Ok if inherit_change().is_some() => self.set(Flag::Changed, true),
            Status::Ok => effects.retain(|effect| effect.notified().is_none()),
            Status::Skipped => {
                effects = inherit_change().into_iter().flatten().map(Effect::Notify).collect()
            }
            _ => effects.clear(),
        }
        let projected = Some(std::mem::take(&mut self.projected)).filter(|it| !it.is_empty());
        effects.extend(projected.map(|it| Effect::Variables(Provenance::SetFact, it)));
        let report = self.report(site, part);
        let is_cut =
            !self.notes.keeps_invocation && self.result.shift_remove("invocation").is_some();
        let result = match is_cut || self.notes.concealed {
            true => Arc::new(self.result),
            false => report.result.clone(),
        };
        Outcome { report, result, effects }
    }

    fn cause(&self) -> Diagnostic {
        let texts =
            ["break_when_result", "failed_when_result", "changed_when_result", "msg"].into_iter();
        let said = texts
            .filter_map(|key| self.result.get(key))
            .find(|text| text.is_truthy() && text.as_int().is_none());
        let said = self.cause.clone().or_else(|| said.map(Value::to_string));
        let said = said.unwrap_or_else(|| "a condition of the task says so".into());
        let cause = Diagnostic::new(format!("{FAILED}{}", said.trim_start_matches(FAILED)));
        let help = self.meant.as_ref().map(|name| format!("did you mean '{name}'?"));
        Diagnostic { help, ..cause.with_trace(self.trace.clone()) }
    }
}

/// Keeps only what cannot hold a secret.
pub(super) fn censor(result: &Map) -> Map {
    let kept = ["attempts", "changed", "retries"].into_iter();
    let kept = kept.filter_map(|key| {
        Some((key.into(), result.get(key).filter(|it| it.as_int().is_some())?.clone()))
    });
    map! { "censored" => CENSORED }.into_iter().chain(kept).collect()
}
