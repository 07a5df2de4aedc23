//! One folder of jobs on one host, and the questions that can be put to it.

use std::time::Duration;

use connect::{Connections, LinkError, Session, Target};
use dsl::settings::sh;
use dsl::template::{self, Renderer};
use wire::jobs::{Answer, Operation, Request};

use crate::step::text_variable;

pub(super) const DEFAULT_FOLDER: &str = "~/.ansible_async";

#[derive(Clone)]
pub struct Desk {
    session: Session,
    pub(super) target: Target,
    pub folder: String,
}

impl Desk {
    pub fn new(
        connections: &Connections,
        target: Target,
        variables: &Renderer,
    ) -> template::Result<Self> {
        let folder = text_variable(variables, "ansible_async_dir")?;
        let folder = folder
            .or_else(|| variables.settings().text(&sh::ASYNC_DIR))
            .filter(|it| !it.is_empty());
        Ok(Self::at(connections, target, folder.unwrap_or_else(|| DEFAULT_FOLDER.into())))
    }

    pub(super) fn at(connections: &Connections, target: Target, folder: String) -> Self {
        Self { session: connections.session(&target), target, folder }
    }

    pub async fn ask(&self, operation: Operation) -> connect::Result<Answer> {
        match self.session.job(Request { folder: self.folder.clone(), operation }).await? {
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
