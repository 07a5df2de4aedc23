//! One folder of jobs on one host, and the questions that can be put to it.

use std::time::Duration;

use connect::{LinkError, Session};
use dsl::settings::{Setting, Settings};
use dsl::template::{self, Renderer};
use engine_core::Result;
use wire::jobs::{Answer, Operation, Request};

use crate::actions::Step;

pub(super) const DEFAULT_FOLDER: &str = "~/.ansible_async";
const FOLDER: Setting = Setting { env: &["ANSIBLE_ASYNC_DIR"], ini: &[("defaults", "async_dir")] };

#[derive(Clone)]
pub(crate) struct Desk {
    session: Session,
    pub folder: String,
}

impl Desk {
    pub fn new(
        session: Session,
        variables: &Renderer,
        settings: &Settings,
    ) -> template::Result<Self> {
        let folder =
            text_variable(variables, "ansible_async_dir")?.or_else(|| settings.text(&FOLDER));
        let folder = folder.filter(|folder| !folder.is_empty());
        Ok(Self::at(session, folder.unwrap_or_else(|| DEFAULT_FOLDER.into())))
    }

    pub fn at(session: Session, folder: String) -> Self {
        Self { session, folder }
    }

    pub fn of(step: &Step) -> Result<Self> {
        Ok(Self::new(step.session()?, &step.executor_variables()?, step.settings())?)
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

pub(crate) fn misfit() -> LinkError {
    LinkError::Failed("the host's answer does not fit the request".into())
}

/// A variable as text, unless it is unset, null or omitted.
pub(crate) fn text_variable(variables: &Renderer, name: &str) -> template::Result<Option<String>> {
    let value = variables.variable(name)?.filter(|value| !value.is_null() && !value.is_omitted());
    Ok(value.map(|value| value.to_string()))
}
