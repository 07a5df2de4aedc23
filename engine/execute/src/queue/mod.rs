//! A run's places in the queues of its hosts.

mod options;
mod place;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use connect::{Connections, Keywords, LinkError, Machine, Target};
use dsl::diagnostic::Diagnostic;
use dsl::model::Scope;
use dsl::template::Renderer;
use dsl::variables::Subject;
use engine_core::events::Events;
use engine_core::{Fault, Result, lock};
use futures_util::future::join_all;
use itertools::Itertools;
use tokio::task::AbortHandle;
use tokio::time::Instant;
use wire::queue::Run;

use crate::step::{Step, text_variable};
use place::{Place, Refusal, Terms};

pub use options::Options;

/// A host that joins late is out of the order that rules out deadlock, so its wait has an end.
const LATE_PATIENCE: Duration = Duration::from_secs(60);

pub struct Queue {
    options: Options,
    run: Run,
    events: Events,
    /// The hosts that the run holds, each with the task that guards its place.
    held: Mutex<HashMap<Machine, AbortHandle>>,
    /// Two names for one host must not wait side by side, since only the first owns the entry.
    late_turn: tokio::sync::Mutex<()>,
}

impl Queue {
    /// `activity` tells the runs that wait what this one does, such as the names of its playbooks.
    /// With its journal's `identity`, a resumed run does not wait behind its own jobs.
    pub fn new(options: Options, identity: Option<u128>, activity: &str, events: Events) -> Self {
        let user = ["USER", "LOGNAME"].iter().find_map(|name| std::env::var(name).ok());
        let user = user.unwrap_or_else(|| format!("uid {}", rustix::process::getuid().as_raw()));
        let (system, pid) = (rustix::system::uname(), std::process::id());
        let (machine, activity) = (system.nodename().to_string_lossy(), format!("{activity:.200}"));
        let random = || u128::from(getrandom::u64().unwrap_or_default()) << 32 | u128::from(pid);
        let run = Run {
            token: format!("{:032x}", identity.unwrap_or_else(random)),
            description: format!("{user}@{machine} ({activity}, pid {pid})"),
        };
        Self { options, run, events, held: Mutex::default(), late_turn: Default::default() }
    }

    /// Waits until the run holds all these hosts, each given with its variables.
    ///
    /// A full queue, the timeout or a hosted host refuses the whole run. A host with any other
    /// trouble is tried again by its first task, since earlier tasks may be what brings it up.
    pub async fn take(
        &self,
        connections: &Connections,
        hosts: Vec<(Target, Renderer)>,
    ) -> std::result::Result<(), Diagnostic> {
        let hosts = hosts.iter().unique_by(|(target, _)| target.machine());
        let places: Vec<_> =
            hosts.flat_map(|(target, it)| self.place(connections, target, it)).collect();
        let ranks = join_all(places.iter().map(|place| place.rank())).await;
        let mut ranked = Vec::new();
        for (rank, place) in ranks.into_iter().zip(places) {
            match rank {
                Ok(rank) => ranked.push((rank, place)),
                Err(Refusal::Link(LinkError::NoAgent(why))) => {
                    return Err(Diagnostic::new(needs_agent(&place.host, &why)));
                }
                Err(_) => {}
            }
        }
        ranked.sort_by(|(left, _), (right, _)| left.cmp(right));
        let terms = self.terms(self.options.timeout);
        for (_, place) in ranked {
            if let Err(Refusal::Busy(why)) = self.hold(place, terms).await {
                return Err(Diagnostic::new(why));
            }
        }
        Ok(())
    }

    /// Returns once the run holds the host on which this step works, which it mostly does already.
    pub(crate) async fn admit(
        &self,
        connections: &Connections,
        step: &Step,
        target: &Target,
    ) -> Result<()> {
        let is_held = self.holds(&target.machine());
        if is_held && target.hosting().is_none()
            || is_errand_on_controller(connections, step, target)?
        {
            return Ok(());
        }
        if let Some(why) = target.hosting() {
            return Err(Fault::broken(needs_agent(target.name(), why)));
        }
        let place = self.place(connections, target, &step.executor_variables()?)?;
        let terms = self.terms(Some(self.options.timeout.unwrap_or(LATE_PATIENCE)));
        // The login comes first, so that hosts that are down do not each keep the others waiting.
        place.rank().await?;
        let _turn = self.late_turn.lock().await;
        if !self.holds(&place.machine) {
            self.hold(place, terms).await?;
        }
        Ok(())
    }

    /// For the end of the run. Each place then goes with its agent, after that agent's last command.
    pub(crate) fn stop_guarding(&self) {
        lock(&self.held).values().for_each(AbortHandle::abort);
    }

    async fn hold(&self, place: Place, terms: Terms) -> std::result::Result<(), Refusal> {
        let turn = place.wait_for_turn(terms).await?;
        lock(&self.held).insert(place.machine.clone(), place.guard(turn));
        Ok(())
    }

    fn holds(&self, machine: &Machine) -> bool {
        lock(&self.held).contains_key(machine)
    }

    fn terms(&self, patience: Option<Duration>) -> Terms {
        let deadline = patience.and_then(|patience| Instant::now().checked_add(patience));
        Terms { most_waiting: self.options.most_waiting, deadline }
    }

    fn place(
        &self,
        connections: &Connections,
        target: &Target,
        variables: &Renderer,
    ) -> Result<Place> {
        let folder =
            text_variable(variables, "understudy_queue_dir")?.or(self.options.folder.clone());
        Ok(Place {
            host: target.name().clone(),
            machine: target.machine(),
            // The queue is for all users, so the login's own agent can keep the place.
            session: connections.session(&target.without_become()),
            folder: folder.filter(|folder| !folder.is_empty()),
            run: self.run.clone(),
            events: self.events.clone(),
        })
    }
}

/// The refusal of a hosted host. Only an agent can keep a place, and hold its commands to it.
pub fn needs_agent(host: &str, why: &impl Display) -> String {
    format!("--queue needs the agent on {host}. {why}")
}

/// Whether the step runs here for another host, by delegation or by what its play says.
fn is_errand_on_controller(
    connections: &Connections,
    step: &Step,
    target: &Target,
) -> Result<bool> {
    if !target.is_local() || step.executor() != &step.site.host {
        return Ok(target.is_local());
    }
    let Some(host) = step.world.inventory.find(&step.site.host) else { return Ok(false) };
    let variables = step.world.renderer(Subject::Host(host), &Arc::default(), &Scope::default())?;
    Ok(!connections.target(&variables, target.name(), &Keywords::default())?.is_local())
}
