//! A run's places in the queues of its hosts.

mod options;
mod place;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use dsl::diagnostic::Diagnostic;
use dsl::template::Renderer;
use dsl::value::Text;
use futures_util::future::join_all;
use modules::queue::Run;
use tokio::time::Instant;

pub use options::Options;
use place::{Place, Refusal, Terms};

use crate::actions::{Fault, Result, Step};
use crate::connection::{Connections, Target};
use crate::events::Events;
use crate::jobs::text_variable;

/// A host that joins late is out of the order that rules out deadlock, so its wait has an end.
const LATE_PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Queue {
    options: Options,
    run: Run,
    events: Events,
    places: Mutex<HashMap<Text, Arc<Place>>>,
    /// Two names for one host must not wait side by side, since only the first owns the entry.
    late_turn: tokio::sync::Mutex<()>,
}

impl Queue {
    /// `activity` tells the runs that wait what this one does, such as the names of its playbooks.
    pub fn new(options: Options, activity: &str, events: Events) -> Self {
        let user = ["USER", "LOGNAME"].iter().find_map(|name| std::env::var(name).ok());
        let user = user.unwrap_or_else(|| format!("uid {}", rustix::process::getuid().as_raw()));
        let (system, pid) = (rustix::system::uname(), std::process::id());
        let (machine, activity) = (system.nodename().to_string_lossy(), format!("{activity:.200}"));
        let run = Run {
            token: format!("{:016x}{pid:08x}", getrandom::u64().unwrap_or_default()),
            description: format!("{user}@{machine} ({activity}, pid {pid})"),
        };
        Self { options, run, events, places: Mutex::default(), late_turn: Default::default() }
    }

    /// Waits until the run holds all these hosts, each given with its variables.
    ///
    /// A full queue or the timeout refuses the whole run. Any other trouble is left for the host's
    /// first task to report.
    pub async fn take(
        &self,
        connections: &Connections,
        hosts: Vec<(Target, Renderer)>,
    ) -> std::result::Result<(), Diagnostic> {
        let terms = self.terms(self.options.timeout);
        let places: Vec<_> =
            hosts.iter().flat_map(|(target, it)| self.place(connections, target, it)).collect();
        let ranks = join_all(places.iter().map(|place| place.rank())).await;
        let mut ranked: Vec<_> = ranks.into_iter().zip(places).filter(|(rank, _)| rank.is_some()).collect();
        ranked.sort_by(|(left, _), (right, _)| left.cmp(right));
        for (_, place) in ranked {
            match place.hold(terms).await {
                Ok(()) => {}
                Err(Refusal::Busy(why)) => {
                    self.release().await;
                    return Err(Diagnostic::new(why));
                }
                Err(other) => place.postpone(other).await,
            }
        }
        Ok(())
    }

    /// Returns once the run holds the host on which this step works, which it mostly does already.
    pub async fn admit(&self, step: &Step) -> Result<()> {
        let known = self.places().get(step.executor()).cloned();
        let place = match known {
            Some(place) if place.is_held() => return Ok(()),
            Some(place) => place,
            None => self.place(&step.services.connections, &step.target()?, &step.executor_variables()?)?,
        };
        let terms = self.terms(Some(self.options.timeout.unwrap_or(LATE_PATIENCE)));
        // The login comes first, so that hosts that are down do not each keep the others waiting.
        let _turn = match place.is_postponed().await || place.rank().await.is_none() {
            true => None,
            false => Some(self.late_turn.lock().await),
        };
        place.hold(terms).await.map_err(|refusal| match refusal {
            Refusal::Busy(why) | Refusal::Failed(why) => Fault::broken(why),
            Refusal::Unreachable(why) => Fault::Unreachable(why),
        })
    }

    /// Gives up every place. Each ends with its agent in any case.
    pub async fn release(&self) {
        let places = std::mem::take(&mut *self.places());
        join_all(places.values().map(|place| place.leave())).await;
    }

    fn terms(&self, patience: Option<Duration>) -> Terms {
        let deadline = patience.and_then(|patience| Instant::now().checked_add(patience));
        Terms { most_waiting: self.options.most_waiting, deadline }
    }

    fn place(&self, connections: &Connections, target: &Target, variables: &Renderer) -> Result<Arc<Place>> {
        let folder = text_variable(variables, "understudy_queue_dir")?.or(self.options.folder.clone());
        let mut places = self.places();
        let place = places.entry(target.name().clone()).or_insert_with(|| {
            // The queue is for all users, so the login's own agent can keep the place.
            let session = connections.session(&target.without_become());
            let folder = folder.filter(|folder| !folder.is_empty());
            Place::new(target.name().clone(), session, folder, self.run.clone(), self.events.clone())
        });
        Ok(place.clone())
    }

    fn places(&self) -> MutexGuard<'_, HashMap<Text, Arc<Place>>> {
        self.places.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
