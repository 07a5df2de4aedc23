//! One folder of jobs on one host, and the questions that can be put to it.

use std::sync::Arc;
use std::time::Duration;

use connect::{Host, Hosts, LinkError, Target};
use dsl::settings::sh;
use dsl::template::{self, Renderer};
use wire::jobs::{Answer, Operation, Request};

use crate::step::text_variable;

pub(super) const DEFAULT_FOLDER: &str = "~/.ansible_async";

#[derive(Clone)]
pub struct Desk {
    host: Arc<dyn Host>,
    pub(super) target: Target,
    pub folder: String,
}

impl Desk {
    pub fn new(hosts: &Hosts, target: Target, variables: &Renderer) -> template::Result<Self> {
        let folder = text_variable(variables, "ansible_async_dir")?;
        let folder = folder
            .or_else(|| variables.settings().text(&sh::ASYNC_DIR))
            .filter(|it| !it.is_empty());
        Ok(Self::at(hosts, target, folder.unwrap_or_else(|| DEFAULT_FOLDER.into())))
    }

    pub(super) fn at(hosts: &Hosts, target: Target, folder: String) -> Self {
        Self { host: hosts(&target), target, folder }
    }

    pub async fn ask(&self, operation: Operation) -> connect::Result<Answer> {
        match self.host.job(Request { folder: self.folder.clone(), operation }).await? {
            Answer::Failed(why) => Err(LinkError::Failed(why)),
            answer => Ok(answer),
        }
    }

    /// Returns when the job ends, and otherwise no sooner than `patience`, whatever the host does.
    pub async fn wait(&self, id: &str, patience: Duration) -> connect::Result<Answer> {
        let pace = tokio::time::sleep(patience);
        let answer = self.ask(Operation::Status { id: id.into(), patience }).await?;
        if !patience.is_zero() && matches!(&answer, Answer::Job(job) if job.status.is_running()) {
            pace.await;
        }
        Ok(answer)
    }
}

pub fn misfit() -> LinkError {
    LinkError::Failed("the host's answer does not fit the request".into())
}
