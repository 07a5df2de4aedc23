//! `async_status`: how a job stands, or its end, or the removal of its record.

use std::time::Duration;

use dsl::value::{Map, Value};
use engine_core::Result;
use wire::jobs::{Answer, Job, Operation};
use wire::module::Object;
use wire::{arguments, choices};

use crate::actions::Step;
use crate::jobs::{Desk, misfit, results};

choices! {
    enum Mode { Status = "status", Cleanup = "cleanup", Kill = "kill" }
}

arguments! {
    struct Arguments {
        jid: String,
        mode: Mode = "status",
    }
}

pub(super) async fn run(step: &Step) -> Result<Map> {
    job_status(step, &step.args).await
}

/// Also for an action plugin that polls the job which it has started.
pub(crate) async fn job_status(step: &Step, args: &Map) -> Result<Map> {
    let Arguments { jid, mode } =
        arguments::parse("async_status", Value::map_to_json(args), &machine::paths::expand)?;
    let desk = Desk::of(step)?;
    let result = match mode {
        Mode::Status => match look(step, &desk, &jid).await? {
            Answer::Job(job) => status(step, *job),
            other => not_found(&jid, other)?,
        },
        Mode::Cleanup => clean_up(step, &desk, &jid).await?,
        Mode::Kill => kill(step, &desk, &jid).await?,
    };
    Ok(Value::map_from_json(result))
}

async fn look(step: &Step, desk: &Desk, id: &str) -> Result<Answer> {
    step.services.jobs.secrets.read(step, desk, id, desk.wait(id, Duration::ZERO).await?).await
}

async fn clean_up(step: &Step, desk: &Desk, id: &str) -> Result<Object> {
    let (answer, read_before) = match step.check_mode {
        true => (look(step, desk, id).await?, None),
        false => {
            let answer = desk.ask(Operation::Remove { id: id.into() }).await?;
            (answer, step.services.jobs.secrets.forget(id))
        }
    };
    match (answer, read_before) {
        (Answer::Removed { path }, _) => Ok(results::erased(id, &path)),
        (Answer::Job(job), _) => Ok(results::erased(id, &job.path)),
        (_, Some(job)) => Ok(results::erased(id, &job.path)),
        (other, None) => not_found(id, other),
    }
}

fn status(step: &Step, job: Job) -> Object {
    if job.status.no_log && !job.status.erased {
        step.conceal_result();
    }
    if !job.status.is_running() {
        step.services.jobs.remove(job.id.as_str());
    }
    results::status(job)
}

/// The task's business is that the job runs no more, so how the job fared is not its failure.
async fn kill(step: &Step, desk: &Desk, id: &str) -> Result<Object> {
    let mut answer = look(step, desk, id).await?;
    let was_running = matches!(&answer, Answer::Job(job) if job.status.is_running());
    if was_running && !step.check_mode {
        let killed = desk.ask(Operation::Kill { id: id.into() }).await?;
        answer = step.services.jobs.secrets.read(step, desk, id, killed).await?;
    }
    let Answer::Job(job) = answer else { return not_found(id, answer) };
    let mut result = status(step, *job);
    result.extend([("failed".into(), false.into()), ("changed".into(), was_running.into())]);
    Ok(result)
}

fn not_found(id: &str, answer: Answer) -> Result<Object> {
    match answer {
        Answer::NotFound { path } => Ok(results::not_found(id, &path)),
        _ => Err(misfit().into()),
    }
}
