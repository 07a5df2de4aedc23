//! A rehearsal's account of its tasks. The fence itself is `connect::Stages`, and needs none of it.

pub(crate) mod signs;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use connect::{Stage, Stages};
use dsl::value::Text;
use engine_core::events::{Report, Site};
use engine_core::lock;
use engine_core::rehearsal::{Forecast, Outlook, Standing, Trial};
use futures_util::future::join_all;
use itertools::Itertools;

/// How many reasons are given for one task, which may be a long loop.
const MOST_REASONS: usize = 3;

pub struct Rehearsal {
    pub stages: Arc<Stages>,
    /// By the id of the task, and its host.
    under_way: Mutex<HashMap<(u64, Text), Findings>>,
    hosts: Mutex<BTreeMap<Text, Forecast>>,
    /// With the reason.
    without_stage: Mutex<HashMap<Text, String>>,
}

/// What is known so far of one task on one host, through all of its items.
#[derive(Default)]
pub(crate) struct Findings {
    standing: Standing,
    reasons: Vec<String>,
    casts_doubt: bool,
    /// Why the item that is under way runs in check mode, if the playbook did not ask for that.
    pub only_checked: Option<String>,
    /// Whether its action plugin has asked for something that check mode does not cover.
    pub was_refused: bool,
    /// The stages that are hiding what it writes.
    pub concealing: Vec<Arc<Stage>>,
}

impl Findings {
    pub fn add(&mut self, standing: Standing, reason: String) {
        if standing > self.standing {
            (self.standing, self.reasons) = (standing, Vec::new());
        }
        if standing == self.standing && !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }

    /// Later tasks may not find what they would in a real run.
    pub fn add_doubt(&mut self, standing: Standing, reason: String) {
        self.add(standing, reason);
        self.casts_doubt = true;
    }

    fn reason(&self) -> String {
        let more = self.reasons.len().checked_sub(MOST_REASONS).filter(|more| *more > 0);
        let given = self.reasons.iter().take(MOST_REASONS).cloned();
        given.chain(more.map(|more| format!("and {more} more"))).join("; ")
    }
}

impl Rehearsal {
    pub fn new(stages: Arc<Stages>) -> Self {
        let (under_way, hosts, without_stage) = Default::default();
        Self { stages, under_way, hosts, without_stage }
    }

    pub(crate) fn with<T>(&self, site: &Site, act: impl FnOnce(&mut Findings) -> T) -> T {
        act(lock(&self.under_way).entry((site.task.id, site.host.clone())).or_default())
    }

    /// Whether this is its news.
    pub(crate) fn note_without_stage(&self, host: &Text, why: &str) -> bool {
        lock(&self.without_stage).insert(host.clone(), why.into()).is_none()
    }

    pub(crate) fn is_without_stage(&self, host: &Text) -> bool {
        lock(&self.without_stage).contains_key(host)
    }

    /// The verdict on a task that has ended. One that `when` has skipped has none.
    pub(crate) async fn conclude(&self, report: &Report) -> Option<Trial> {
        let Site { task, host } = &report.site;
        let findings = lock(&self.under_way).remove(&(task.id, host.clone()))?;
        // A stage that does not hear of it goes on hiding.
        join_all(findings.concealing.iter().map(|stage| stage.reveal())).await;
        let hosts = &mut *lock(&self.hosts);
        let forecast = hosts.entry(host.clone()).or_default();
        let is_uncertain = findings.casts_doubt || forecast.uncertain > 0;
        let trial = Trial { standing: findings.standing, reason: findings.reason(), is_uncertain };
        forecast.tasks[trial.standing as usize] += 1;
        forecast.uncertain += u64::from(is_uncertain);
        if findings.casts_doubt {
            forecast.gaps.push((task.name.clone(), trial.clone()));
        }
        Some(trial)
    }

    /// Asks each stage what has changed on it. Longer files come without their text.
    pub async fn forecasts(&self, sight: wire::stage::Sight) -> Vec<Forecast> {
        let look = |(host, stage): (Text, Arc<Stage>)| async move {
            let outlook = match stage.survey(sight).await {
                Ok(changes) => Outlook::Staged { cap_mb: stage.cap_mb, changes },
                Err(why) => Outlook::Lost(why.to_string()),
            };
            (host, outlook)
        };
        let outlooks = join_all(self.stages.all().into_iter().map(look)).await;
        let mut hosts = std::mem::take(&mut *lock(&self.hosts));
        let mut namesakes = Vec::new();
        for (host, outlook) in outlooks {
            match &mut hosts.entry(host.clone()).or_default().outlook {
                known @ Outlook::Unvisited => *known = outlook,
                // The play has given the host another address.
                _ => namesakes.push(Forecast { host, outlook, ..Forecast::default() }),
            }
        }
        for (host, why) in lock(&self.without_stage).drain() {
            if let known @ Outlook::Unvisited = &mut hosts.entry(host).or_default().outlook {
                *known = Outlook::Checked(why);
            }
        }
        hosts
            .into_iter()
            .map(|(host, forecast)| Forecast { host, ..forecast })
            .chain(namesakes)
            .collect()
    }
}
