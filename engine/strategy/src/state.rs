//! What a run knows across its plays.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dsl::diagnostic::Result;
use dsl::inventory::HostId;
use dsl::map;
use dsl::value::{ListMerge, Map, MapMerge, Text, Value, merge};
use dsl::variables::World;
use engine_core::Effect;
use engine_core::events::{Recap, Tally};
use itertools::Itertools;

use super::Plan;
use super::plan::Roster;

pub struct RunState {
    pub world: World,
    pub failed: HashSet<HostId>,
    pub unreachable: HashSet<HostId>,
    /// Those of the failed that an earlier play has lost.
    pub(super) failed_earlier: HashSet<HostId>,
    /// Hosts that are out of this play alone, as after `end_host`.
    pub(super) ended: HashSet<HostId>,
    /// In place of the plan's, once a task of this play has changed the inventory.
    pub(super) roster: Option<Roster>,
    /// Whether `--step` still asks.
    pub stepping: bool,
    /// What the fact cache has of hosts that are about to join the inventory.
    pub(super) expected_facts: HashMap<Text, Map>,
    /// What tasks have set for delegates that the inventory does not know yet.
    pub(super) set_for_strangers: HashMap<Text, Vec<Effect>>,
    tallies: HashMap<HostId, Tally>,
    custom_stats: Map,
    tasks_started: u64,
}

impl RunState {
    pub fn new(world: World) -> Self {
        let (failed, unreachable, ended, expected_facts, tallies, custom_stats) =
            Default::default();
        Self {
            world,
            failed,
            unreachable,
            failed_earlier: HashSet::new(),
            ended,
            roster: None,
            stepping: false,
            expected_facts,
            set_for_strangers: HashMap::new(),
            tallies,
            custom_stats,
            tasks_started: 0,
        }
    }

    pub fn is_out(&self, host: HostId) -> bool {
        self.failed.contains(&host) || self.unreachable.contains(&host)
    }

    pub fn name(&self, host: HostId) -> &Text {
        self.world.inventory.name(host)
    }

    pub fn recap(&self) -> Recap {
        let hosts = self.tallies.iter().map(|(host, tally)| (self.name(*host).clone(), *tally));
        Recap {
            hosts: hosts.sorted_by(|a, b| a.0.cmp(&b.0)).collect(),
            custom: self.custom_stats.clone(),
        }
    }

    /// Forgets the last play, so that the next one's header is rendered without it.
    pub fn enter_play(&mut self, folder: &std::path::Path) {
        self.ended.clear();
        self.failed_earlier.clone_from(&self.failed);
        self.roster = None;
        self.world.forget_files();
        Arc::make_mut(&mut self.world.inventory).set_playbook_dir(folder);
        self.world.progress = Arc::new(map! { "playbook_dir" => folder });
    }

    /// Gives the host that `add_host` has made or changed.
    pub(super) fn change_inventory(
        &mut self,
        host: HostId,
        change: Effect,
    ) -> Result<Option<HostId>> {
        let inventory = Arc::make_mut(&mut self.world.inventory);
        match change {
            Effect::AddHost(new) => {
                let (added, changed) =
                    inventory.add_host(&new.name, &new.groups, &new.variables)?;
                self.welcome(added);
                Ok(changed.then_some(added))
            }
            Effect::JoinGroup { group, parents } => {
                inventory.add_to_group(host, &group, &parents).map(|_| None)
            }
            _ => Ok(None),
        }
    }

    /// Gives a host its cached facts, and what has been set for it.
    pub(super) fn welcome(&mut self, host: HostId) {
        let facts = self.expected_facts.remove(self.world.inventory.name(host));
        self.world.seed_facts(host, |_| facts);
        let effects = self.set_for_strangers.remove(self.world.inventory.name(host));
        effects.into_iter().flatten().for_each(|it| it.set_variables(&mut self.world, host));
    }

    /// As in Ansible, the play's variables list these hosts, although it does not run on them.
    pub(super) fn enrol(&mut self, plan: &Plan, added: Vec<HostId>) {
        let known = &self.roster.as_ref().unwrap_or(&plan.roster).hosts;
        let hosts = known.iter().copied().chain(added).unique().collect();
        self.roster = Some(Roster::new(hosts, &self.world.inventory));
    }

    pub(super) fn tally(&mut self, host: HostId) -> &mut Tally {
        self.tallies.entry(host).or_default()
    }

    pub(super) fn next_task_id(&mut self) -> u64 {
        self.tasks_started += 1;
        self.tasks_started
    }

    /// Brings `ansible_play_hosts` and its kin up to date.
    pub(super) fn publish_progress(
        &mut self,
        plan: &Plan,
        batch: impl Iterator<Item = HostId> + Clone,
    ) {
        let is_left = |host: &HostId| !self.is_out(*host) && !self.ended.contains(host);
        let names = |keeps: &dyn Fn(&HostId) -> bool| -> Value {
            batch.clone().filter(keeps).map(|host| self.name(host)).collect()
        };
        let standing = names(&|host| !self.is_out(*host));
        let active = if self.ended.is_empty() { standing.clone() } else { names(&is_left) };
        let failed =
            names(&|host| self.failed.contains(host) && !self.failed_earlier.contains(host));
        let roster = self.roster.as_ref().unwrap_or(&plan.roster);
        let left = match self.failed.is_empty()
            && self.unreachable.is_empty()
            && self.ended.is_empty()
        {
            true => roster.names.clone(),
            false => {
                roster.hosts.iter().copied().filter(is_left).map(|host| self.name(host)).collect()
            }
        };
        Arc::make_mut(&mut self.world.progress).extend(map! {
            "ansible_play_name" => plan.name.as_str(),
            "ansible_play_hosts_all" => roster.names.clone(),
            "ansible_play_hosts" => left,
            "ansible_play_batch" => active.clone(),
            "play_hosts" => active,
            "ansible_current_hosts" => standing,
            "ansible_failed_hosts" => failed,
        });
    }

    /// `owner` is a host's name, or `_run`.
    pub(super) fn add_stats(&mut self, owner: Value, data: &Map, aggregate: bool) {
        let Value::Map(stats) =
            self.custom_stats.entry(owner).or_insert_with(|| Map::default().into())
        else {
            return;
        };
        let stats = Arc::make_mut(stats);
        for (name, new) in data {
            let sum = stats.get(name).filter(|_| aggregate).map(|old| add(old, new));
            stats.insert(name.clone(), sum.unwrap_or_else(|| new.clone()));
        }
    }
}

/// Values of different types do not add up, and the old one stands.
fn add(old: &Value, new: &Value) -> Value {
    match (old, new) {
        (Value::Int(_) | Value::BigInt(_), Value::Int(_) | Value::BigInt(_)) => {
            old.plus(new).into()
        }
        (Value::Float(old), Value::Float(new)) => (old + new).into(),
        (Value::Str(old), Value::Str(new)) => format!("{old}{new}").into(),
        (Value::List(old), Value::List(new)) => old.iter().chain(new.iter()).cloned().collect(),
        (Value::Map(old), Value::Map(new)) => {
            let mut merged = Map::clone(old);
            merge(&mut merged, new, MapMerge::Recursive, ListMerge::Replace);
            merged.into()
        }
        _ => old.clone(),
    }
}
