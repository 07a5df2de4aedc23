//! The fence of a rehearsal, as the controller keeps it.
//!
//! Every host comes from [`Stages::host`], and is one of two things. Either its transport is a
//! [`Stage`], which can start commands nowhere else, so that logins, become, `raw`, jobs and
//! reconnecting all happen there. Or it is [`CheckOnly`], which lets nothing but check mode through.

mod check_only;
mod holder;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use dsl::value::Text;
use engine_core::lock;
use futures_util::future::join_all;
use tokio::sync::OnceCell;

use crate::{Connections, Host, Hosts, LinkError, Machine, Result, Target};
use check_only::CheckOnly;

pub use holder::Stage;

/// A stage, or why there is none.
pub type Placement = std::result::Result<Arc<Stage>, String>;

type Slot = Arc<OnceCell<Placement>>;

/// The stages of one rehearsal. A machine gets one try, and so never a second stage.
pub struct Stages {
    connections: Arc<Connections>,
    unfenced: Box<Hosts>,
    cap_mb: Option<u64>,
    machines: Mutex<HashMap<Machine, (Text, Slot)>>,
}

impl Stages {
    pub fn new(connections: Arc<Connections>, unfenced: Box<Hosts>, cap_mb: Option<u64>) -> Self {
        Self { connections, unfenced, cap_mb, machines: Mutex::default() }
    }

    pub fn host(&self, target: &Target) -> Arc<dyn Host> {
        let stage =
            lock(&self.machines).get(&target.machine()).and_then(|(_, it)| it.get()?.clone().ok());
        let stage = stage.filter(|_| target.hosting().is_none());
        let staged = stage.map(|stage| (self.unfenced)(&stage.reached_by(target)));
        // Only an agent is sure to go by its target's transport.
        let staged = staged.filter(|host| host.as_agent().is_some());
        staged.unwrap_or_else(|| Arc::new(CheckOnly((self.unfenced)(target))))
    }

    /// Sets the target's stage on first use. `as_root` gives the same login, becoming root.
    /// The error is that of a host that could not be reached, which may be tried again.
    pub async fn place(
        &self,
        target: &Target,
        as_root: impl FnOnce() -> Result<Target>,
    ) -> Result<Placement> {
        if target.is_local() {
            return Ok(Err("it is the controller".into()));
        }
        let has_agent = |it: &Target| (self.unfenced)(it).as_agent().is_some();
        let lacks_agent = "it is reached through Ansible's own plugins";
        if !has_agent(target) {
            return Ok(Err(lacks_agent.into()));
        }
        let name = || (target.name().clone(), Arc::default());
        let slot = lock(&self.machines).entry(target.machine()).or_insert_with(name).1.clone();
        let set = || async {
            let stage = match as_root() {
                Ok(as_root) if !has_agent(&as_root) => Err(LinkError::Failed(lacks_agent.into())),
                Ok(as_root) => Stage::set(&self.connections.context, &as_root, self.cap_mb).await,
                Err(error) => Err(error),
            };
            match stage {
                Err(error @ LinkError::Unreachable(..)) => Err(error),
                stage => Ok(stage.map(Arc::new).map_err(|why| in_one_line(&why.to_string()))),
            }
        };
        slot.get_or_try_init(set).await.cloned()
    }

    /// Those that have been set, by the name in the inventory.
    pub fn all(&self) -> Vec<(Text, Arc<Stage>)> {
        let machines = lock(&self.machines);
        machines
            .values()
            .filter_map(|(name, it)| Some((name.clone(), it.get()?.clone().ok()?)))
            .collect()
    }

    /// Returns once they are gone.
    pub async fn close(&self) {
        join_all(self.all().iter().map(|(_, stage)| stage.close())).await;
    }
}

fn in_one_line(why: &str) -> String {
    let why: Vec<_> = why.split_whitespace().collect();
    why.join(" ").trim_end_matches('.').into()
}
