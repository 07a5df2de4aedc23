//! From the agent to Ansible's plugins, for a host that turns out to have no agent.

use std::collections::{HashMap, HashSet};
use std::pin::pin;
use std::sync::Mutex;

use dsl::value::Text;
use engine_core::lock;
use tokio::sync::mpsc;

use crate::{Hosting, LinkError, Result, TRAIL, Target};

tokio::task_local! {
    static WAY_OUT: mpsc::Sender<String>;
}

/// Runs `work`, unless its first request finds that the host can have no agent. Then `work` is
/// dropped where it stands, having sent nothing, and the error says why.
pub async fn unless_agentless<T>(work: impl Future<Output = T>) -> std::result::Result<T, String> {
    let (way_out, mut taken) = mpsc::channel(1);
    let work = pin!(work);
    tokio::select! {
        biased;
        done = WAY_OUT.scope(way_out, work) => Ok(done),
        Some(why) = taken.recv() => Err(why),
    }
}

/// Passes an answer on, or leaves the [`unless_agentless`] around it. No action can then take the
/// lack of an agent for a failure of its own, to report or to try again.
pub async fn leave_if_agentless<T>(answer: Result<T>) -> Result<T> {
    if let Err(LinkError::NoAgent(why)) = &answer
        && WAY_OUT.try_with(|way_out| _ = way_out.try_send(why.clone())).is_ok()
    {
        std::future::pending::<()>().await;
    }
    answer
}

/// The accounts that have no agent, for the rest of the run and of any sitting that resumes it.
#[derive(Default)]
pub(super) struct Handovers {
    reasons: Mutex<HashMap<String, String>>,
    announced: Mutex<HashSet<Text>>,
}

impl Handovers {
    pub fn add(&self, target: &Target, why: String) {
        if lock(&self.reasons).insert(key(target), why.clone()).is_none() {
            let _ = TRAIL.try_with(|trail| trail.keep(&key(target), why.into()));
        }
    }

    pub fn find(&self, target: &Target) -> Option<Hosting> {
        let key = key(target);
        let journaled = || String::from_utf8(TRAIL.try_with(|it| it.kept(&key)).ok()??).ok();
        lock(&self.reasons).get(&key).cloned().or_else(journaled).map(Hosting::NoAgent)
    }

    /// True only once for each host.
    pub fn is_news(&self, target: &Target) -> bool {
        lock(&self.announced).insert(target.name().clone())
    }
}

fn key(target: &Target) -> String {
    format!("no agent: {} {}", target.name(), target.addressee())
}
