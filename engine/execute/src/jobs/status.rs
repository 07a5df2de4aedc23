//! `async_status`: how a job stands, or its end, or the removal of its record.

use std::time::Duration;

use dsl::value::{Map, Value};
use engine_core::Result;
use wire::jobs::{Answer, Job, Operation};
use wire::module::Object;
use wire::{arguments, choices};

use super::{Jobs, misfit, results};

choices! {
    enum Mode { Status = "status", Cleanup = "cleanup", Kill = "kill" }
}

arguments! {
    struct Arguments {
        jid: String,
        mode: Mode = "status",
    }
}

impl Jobs<'_> {
    pub async fn attend(&self, args: &Map) -> Result<Map> {
        let Arguments { jid, mode } =
            arguments::parse("async_status", Value::map_to_json(args), &machine::paths::expand)?;

        let result = match mode {
            Mode::Status => match self.look(&jid).await? {
                Answer::Job(job) => self.status(*job),
                other => not_found(&jid, other)?,
            },
            Mode::Cleanup => self.clean_up(&jid).await?,
            Mode::Kill => self.kill(&jid).await?,
        };
        Ok(Value::map_from_json(result))
    }

    async fn look(&self, id: &str) -> Result<Answer> {
        Ok(self.read(id, self.desk.wait(id, Duration::ZERO).await?).await)
    }

    async fn clean_up(&self, id: &str) -> Result<Object> {
        let (answer, read_before) = match self.step.check_mode {
            true => (self.look(id).await?, None),
            false => {
                let answer = self.desk.ask(Operation::Remove { id: id.into() }).await?;
                (answer, self.register.secrets.forget(id))
            }
        };
        match (answer, read_before) {
            (Answer::Removed { path }, _) => Ok(results::erased(id, &path)),
            (Answer::Job(job), _) => Ok(results::erased(id, &job.path)),
            (_, Some(job)) => Ok(results::erased(id, &job.path)),
            (other, None) => not_found(id, other),
        }
    }

    fn status(&self, job: Job) -> Object {
        if job.status.no_log && !job.status.erased {
            self.step.conceal_result();
        }
        if !job.status.is_running() {
            self.register.remove(job.id.as_str());
        }
        results::status(job)
    }

    /// The task's business is that the job runs no more, so how the job fared is not its failure.
    async fn kill(&self, id: &str) -> Result<Object> {
        let mut answer = self.look(id).await?;
        let was_running = matches!(&answer, Answer::Job(job) if job.status.is_running());
        if was_running && !self.step.check_mode {
            let killed = self.desk.ask(Operation::Kill { id: id.into() }).await?;
            answer = self.read(id, killed).await;
        }
        let Answer::Job(job) = answer else { return not_found(id, answer) };
        let mut result = self.status(*job);
        result.extend([("failed".into(), false.into()), ("changed".into(), was_running.into())]);
        Ok(result)
    }
}

fn not_found(id: &str, answer: Answer) -> Result<Object> {
    match answer {
        Answer::NotFound { path } => Ok(results::not_found(id, &path)),
        _ => Err(misfit().into()),
    }
}
