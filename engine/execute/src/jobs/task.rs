//! A task with `async`: the launch, and with `poll` the wait.

use std::time::Duration;

use connect::LinkError;
use dsl::value::{Map, Value};
use engine_core::events::{Event, JobNews};
use engine_core::{Fault, Result};
use tokio::time::{Instant, sleep, timeout};
use wire::invocation::Invocation;
use wire::jobs::{Answer, Job, JobId, Launch, Operation, State};
use wire::module::Reply;

use super::register::Entry;
use super::results::{self, JOB_ID, JOB_STATE};
use super::tail::Tail;
use super::{Desk, Jobs, misfit};
use crate::step::{JobLimits, Step, text_variable};

pub(crate) const NAME: &str = "understudy_job";
/// A host has ended a job by this long after its limit, even if the supervisor froze.
const OVERTIME: Duration = Duration::from_secs(60);
/// Between tries to reach a host that went away under a polled job.
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// How long a poll may be held up by output that is on its way.
const RELAY_GRACE: Duration = Duration::from_secs(2);

impl Jobs<'_> {
    /// Runs the invocation as a job. A module that declines has changed nothing, as in the foreground.
    pub async fn run(
        &self,
        invocation: Invocation,
        stand_in: Option<Invocation>,
        limits: JobLimits,
    ) -> Result<Reply> {
        let Self { step, desk, register } = self;
        let id = JobId::from_random(getrandom::u64().map_err(unprepared)?);
        let order = order(step, id.clone(), invocation, stand_in, limits)?;
        // It is listed first, since the run may be interrupted while the launch is under way.
        let entry = Entry::new(step, desk);
        register.add(&id, entry.clone());
        let answer = launch(desk, order).await;
        register.remove(id.as_str());
        let job = match answer? {
            Answer::Job(job) => *job,
            Answer::Declined(reason) => return Ok(Reply::Declined(reason)),
            _ => return Err(misfit().into()),
        };
        register.add(&job.id, entry);
        register.secrets.note_launch(&job);
        tell(step, &job.id, JobNews::Started { limit: job.status.limit.map(Duration::from_secs) });
        match limits.poll {
            Some(interval) => self.join(job, interval).await,
            // A resumed run gets the answer to its earlier launch, whose id is another too.
            None => Ok(Reply::Result(results::launched(
                &job,
                job.id != id && job.status.name.is_some(),
            ))),
        }
    }

    async fn join(&self, launched: Job, interval: Duration) -> Result<Reply> {
        let (Self { step, desk, register }, id) = (self, &launched.id);
        let answer = follow(step, desk, &launched, interval).await?;
        register.remove(id.as_str());

        let job = match self.read(id.as_str(), answer).await {
            Answer::Job(job) => *job,
            Answer::NotFound { path } => {
                tell(step, id, JobNews::Failed);
                return Ok(Reply::Result(results::not_found(id.as_str(), &path)));
            }
            _ => return Err(misfit().into()),
        };
        // Other runs may be waiting for a named job. One that was cut short is worth a later look.
        if job.status.state == State::Finished && job.status.name.is_none() {
            let _ = desk.ask(Operation::Dismiss { id: id.to_string() }).await;
            register.secrets.forget(id.as_str());
        }
        if job.status.declined {
            return Ok(Reply::Declined(job.status.reason.unwrap_or_default()));
        } else if job.status.no_log && !job.status.erased {
            step.conceal_result();
        }
        tell(step, id, if job.status.failed { JobNews::Failed } else { JobNews::Succeeded });
        Ok(Reply::Result(results::polled(job)))
    }
}

pub(crate) fn unprepared(error: impl std::fmt::Display) -> Fault {
    Fault::broken(format!("cannot prepare the job: {error}"))
}

fn order(
    step: &Step,
    id: JobId,
    invocation: Invocation,
    stand_in: Option<Invocation>,
    limits: JobLimits,
) -> Result<Launch> {
    // A dry run neither waits for the real job nor stands in for it.
    let name = text_variable(&step.renderer, NAME)?.filter(|it| !it.is_empty() && !step.check_mode);
    let is_template = |written: Value| written.as_text().is_some_and(|text| text.is_template());
    let has_secret_name =
        hides_values(step) && step.renderer.written(NAME).is_some_and(is_template);
    let task = dsl::secrets::mask(&step.site.task.name).chars().take(200).collect();
    Ok(Launch { id, name, has_secret_name, task, limit: limits.limit, invocation, stand_in })
}

async fn launch(desk: &Desk, launch: Launch) -> Result<Answer> {
    let id = launch.id.clone();
    match desk.ask(Operation::Launch(launch.into())).await {
        // If the agent died on the way, the record tells whether the job began.
        Err(LinkError::Failed(why)) => match desk.wait(id.as_str(), Duration::ZERO).await {
            Ok(found @ Answer::Job(_)) => Ok(found),
            _ => Err(Fault::failed(why).with("timed_out", false)),
        },
        answer => Ok(answer?),
    }
}

/// The first answer that is not "running". A job may take the network down, so a host that has
/// gone away is waited for until the job's limit.
async fn follow(step: &Step, desk: &Desk, launched: &Job, interval: Duration) -> Result<Answer> {
    let (id, started) = (&launched.id, Instant::now());
    let limit = launched.status.limit.map(Duration::from_secs);
    let mut tail = (step.events.wants_output() && !step.no_log).then(|| Tail::new(desk, id));
    loop {
        let answer = match &mut tail {
            Some(tail) => wait_and_show(step, desk, id, tail, interval).await,
            None => desk.wait(id.as_str(), interval).await,
        };
        let left = limit.map(|limit| limit.checked_sub(started.elapsed()));
        match answer {
            Ok(Answer::Job(job)) if job.status.is_running() => {
                if limit.is_some_and(|limit| started.elapsed().saturating_sub(limit) > OVERTIME) {
                    let message = format!("the job {id} runs on long past its limit");
                    return Err(Fault::broken(message));
                }
                let printed = if hides_values(step) { "" } else { &job.output.stdout };
                let last_line = printed.lines().next_back().unwrap_or_default().into();
                tell(step, id, JobNews::StillRunning { last_line });
            }
            Err(LinkError::Unreachable(..)) if left.flatten().is_some() => sleep(RETRY_PAUSE).await,
            other => return Ok(other?),
        }
    }
}

/// As [`Desk::wait`], while the reporters get what the job prints.
async fn wait_and_show(
    step: &Step,
    desk: &Desk,
    id: &JobId,
    tail: &mut Tail<'_>,
    interval: Duration,
) -> connect::Result<Answer> {
    let show = |stream, bytes: &[u8]| {
        let (site, bytes) = (step.site.clone(), bytes.into());
        step.events.emit(Event::Output { site, stream, bytes });
    };
    // The job's outcome does not depend on its output, which may fail to come or never pause.
    let started = Instant::now();
    let _ = timeout(interval.saturating_add(RELAY_GRACE), tail.relay(interval, show)).await;
    let answer = desk.wait(id.as_str(), interval.saturating_sub(started.elapsed())).await?;
    if matches!(&answer, Answer::Job(job) if !job.status.is_running()) {
        let _ = timeout(OVERTIME, tail.relay(Duration::ZERO, show)).await;
    }
    Ok(answer)
}

/// Whether the playbook keeps what the task handles off the screen.
fn hides_values(step: &Step) -> bool {
    step.no_log || step.site.task.is_labelled
}

pub(crate) fn tell(step: &Step, id: impl ToString, news: JobNews) {
    step.events.emit(Event::Job { site: step.site.clone(), id: id.to_string(), news });
}

/// Waits out a task's `delay`. If `last` is the status of a running job, that job's end cuts it short.
pub(crate) async fn wait_for_retry(
    desk: impl FnOnce() -> Option<Desk>,
    last: &Map,
    delay: Duration,
) {
    let whole = sleep(delay);
    let text = |key: &str| last.get(key).and_then(Value::as_str);
    if text(JOB_STATE) == Some("running")
        && let Some((id, desk)) = text(JOB_ID).zip(desk())
        && let Ok(Ok(_)) = timeout(delay, desk.wait(id, delay)).await
    {
        return;
    }
    whole.await;
}
