//! `async_status`: how a job stands, or its end, or the removal of its record.

use std::time::Duration;

use dsl::value::{Map, Value};
use modules::jobs::{Answer, Job, Operation};
use modules::module::Object;
use modules::{arguments, choices};

use crate::actions::{Result, Step};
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
    let Arguments { jid, mode } = arguments::parse("async_status", Value::map_to_json(args))?;
    let desk = Desk::of(step)?;
    let result = match mode {
        Mode::Cleanup if !step.check_mode => {
            match desk.ask(Operation::Remove { id: jid.clone() }).await? {
                Answer::Removed { path } => results::erased(&jid, &path),
                other => not_found(&jid, other)?,
            }
        }
        _ => match desk.wait(&jid, Duration::ZERO).await? {
            Answer::Job(job) if mode == Mode::Cleanup => results::erased(&jid, &job.path),
            Answer::Job(job) if mode == Mode::Kill => kill(step, &desk, *job).await?,
            Answer::Job(job) => status(step, *job),
            other => not_found(&jid, other)?,
        },
    };
    Ok(Value::map_from_json(result))
}

fn status(step: &Step, job: Job) -> Object {
    if job.status.no_log {
        step.conceal_result();
    }
    if !job.status.is_running() {
        step.services.jobs.remove(job.id.as_str());
    }
    results::status(job)
}

/// The task's business is that the job runs no more, so how the job fared is not its failure.
async fn kill(step: &Step, desk: &Desk, job: Job) -> Result<Object> {
    let (id, was_running) = (job.id.to_string(), job.status.is_running());
    let mut result = if was_running && !step.check_mode {
        match desk.ask(Operation::Kill { id: id.clone() }).await? {
            Answer::Job(job) => status(step, *job),
            other => return not_found(&id, other),
        }
    } else {
        status(step, job)
    };
    result.extend([("failed".into(), false.into()), ("changed".into(), was_running.into())]);
    Ok(result)
}

fn not_found(id: &str, answer: Answer) -> Result<Object> {
    match answer {
        Answer::NotFound { path } => Ok(results::not_found(id, &path)),
        _ => Err(misfit().into()),
    }
}
