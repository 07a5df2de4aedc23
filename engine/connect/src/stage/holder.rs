//! One host's stage, and the link to the agent that holds it. That link is never made again.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::de::DeserializeOwned;
use wire::protocol::encoding::{decode, encode};
use wire::protocol::{Event, Outcome, Recovery, Request, Work};
use wire::stage::{self, Changes, Login, Sight};

use crate::agent::Agent;
use crate::link::{Link, tunnel};
use crate::{
    Asking, Channel, Context, LinkError, Prospect, Purpose, Result, Start, Target, Transport,
};

/// For how long the end of a stage is waited for.
const CLOSING: Duration = Duration::from_secs(10);

pub struct Stage {
    /// The real login. It has no part in tasks, so resetting a connection leaves it alone.
    login: Arc<Agent>,
    user: Option<String>,
    holder: Arc<Agent>,
    link: Arc<Link>,
    pub cap_mb: u64,
    /// Why the controller has ended it early.
    abandoned: OnceLock<String>,
}

impl Stage {
    pub(super) async fn set(
        context: &Arc<Context>,
        as_root: &Target,
        cap_mb: Option<u64>,
    ) -> Result<Self> {
        let login = Agent::login(context, as_root, context.reconnect_limit);
        let link = login.link(&login).await?;
        let about: Login = ask(&login, &link, stage::Request::DescribeLogin).await?;
        let (holder, link) = match as_root.escalation.as_ref().filter(|_| about.uid != 0) {
            None => (login.clone(), link),
            Some(escalation) => {
                let holder = login.escalated(escalation);
                let link = holder.link(&login).await.map_err(|error| match error {
                    LinkError::Failed(why) => LinkError::Failed(format!("it needs root. {why}")),
                    other => other,
                })?;
                (holder, link)
            }
        };
        let cap_mb = ask(&holder, &link, stage::Request::Set { cap_mb, login: about }).await?;
        let user = as_root.user().map(String::from);
        Ok(Self { login, user, holder, link, cap_mb, abandoned: OnceLock::new() })
    }

    /// The same target, on this stage.
    pub(super) fn reached_by(self: Arc<Self>, target: &Target) -> Target {
        let mut staged = target.clone();
        staged.route.transport = Arc::new(Entrance {
            user: target.user().map(String::from),
            address: target.address().into(),
            has_login_shell: target.route.ssh().is_some(),
            stage: self,
        });
        staged
    }

    /// Why it is gone, if it is.
    pub fn loss(&self) -> Option<String> {
        let dropped = || format!("The stage was lost with its link ({}).", self.link.cause());
        self.abandoned.get().cloned().or_else(|| (!self.link.is_up()).then(dropped))
    }

    pub async fn abandon(&self, why: String) {
        self.abandoned.get_or_init(|| why);
        self.close().await;
    }

    /// Keeps the text of the files that are written until [`Self::reveal`] out of the survey.
    pub async fn conceal(&self) -> Result<()> {
        self.ask(stage::Request::Conceal).await
    }

    pub async fn reveal(&self) -> Result<()> {
        self.ask(stage::Request::Reveal).await
    }

    pub async fn survey(&self, sight: Sight) -> Result<Changes> {
        self.ask(stage::Request::Survey(sight)).await
    }

    pub(super) async fn close(&self) {
        if self.link.is_up() {
            self.link.close(CLOSING).await;
        }
        self.login.close().await;
    }

    async fn ask<T: DeserializeOwned>(&self, request: stage::Request) -> Result<T> {
        let answer = ask(&self.holder, &self.link, request).await;
        answer.or_else(|error| self.is_standing().and(Err(error)))
    }

    /// The error is an unreachable host's, so that no `rescue` or `ignore_errors` goes on.
    fn is_standing(&self) -> Result<()> {
        self.loss().map_or(Ok(()), |why| Err(LinkError::Unreachable(why, Prospect::Lasting)))
    }
}

async fn ask<T: DeserializeOwned>(
    agent: &Agent,
    link: &Arc<Link>,
    request: stage::Request,
) -> Result<T> {
    let work = encode(&Work::Stage(request)).map_err(LinkError::Failed)?;
    let (id, recovery) = (agent.next_id(), Recovery::Abandon);
    let mut ticket = link.request(Request { id, after: None, recovery, wants_output: false, work });
    match ticket.next().await {
        Some(Event::Done(Outcome::Answered { answer, .. })) => {
            decode(&answer).map_err(LinkError::Failed)
        }
        Some(Event::Done(Outcome::Failed(why))) => Err(LinkError::Failed(why)),
        Some(_) => Err(LinkError::Failed("The host's answer does not fit the request.".into())),
        None => {
            let why = format!("The link dropped: {}.", link.cause());
            Err(LinkError::Unreachable(why, Prospect::MayPass))
        }
    }
}

/// The way onto a stage, for one user. It knows no other way to the host.
struct Entrance {
    stage: Arc<Stage>,
    user: Option<String>,
    address: String,
    has_login_shell: bool,
}

impl Transport for Entrance {
    fn open<'a>(&'a self, _: &'a Context, start: Start<'a>) -> Asking<'a, Channel> {
        let Stage { holder, link, user, .. } = &*self.stage;
        let shell = if self.has_login_shell { "\"${SHELL:-/bin/sh}\"" } else { start.sh };
        let script = match start.purpose {
            // A tunnel ends with its output, which a command may close long before it ends itself.
            Purpose::Raw => format!("{shell} -c \"$0\"; exit $?"),
            Purpose::Agent | Purpose::Successor => format!("exec {shell} -c \"$0\""),
        };
        let words = [start.sh, "-c", &script, start.text].map(String::from).into();
        let user = self.user.clone().filter(|_| self.user != *user);
        Box::pin(async move {
            self.stage.is_standing()?;
            tunnel::onto_stage(link.clone(), holder.next_id(), user, words)
        })
    }

    fn address(&self) -> Option<&str> {
        Some(&self.address)
    }

    fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }

    fn failure(&self, reason: &str) -> String {
        self.stage.loss().unwrap_or_else(|| format!("Failed to enter the stage: {reason}"))
    }
}

impl PartialEq for Entrance {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.stage, &other.stage) && self.user == other.user
    }
}

impl fmt::Debug for Entrance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the stage of {}", self.address)
    }
}
