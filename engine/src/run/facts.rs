//! Keeps the facts of a run and those of the fact cache in step.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::value::{Map, Text};
use dsl::variables::World;
use engine_core::Effect;
use journal::Journal;
use strategy::{Input, Strategy};

use super::Run;
use crate::project::FactCache;

impl Run {
    pub(crate) fn load_cached_facts(&mut self) {
        self.facts.load(&mut self.world);
    }
}

pub(super) struct CachedFacts {
    cache: Option<Arc<FactCache>>,
    /// The hosts whose facts in the run are no older than those in the cache.
    current: HashSet<HostId>,
    /// A resumed run starts from these, and not from what it has itself written since.
    pub as_first_read: HashMap<String, Map>,
    written: HashSet<HostId>,
}

impl CachedFacts {
    pub fn new(cache: Option<Arc<FactCache>>) -> Self {
        let (current, as_first_read, written) = Default::default();
        Self { cache, current, as_first_read, written }
    }

    fn read(&self, host: &str) -> Option<Map> {
        match self.as_first_read.get(host) {
            Some(facts) => Some(facts.clone()).filter(|facts| !facts.is_empty()),
            None => self.cache.as_ref()?.load(host),
        }
    }

    /// For every host that is new since the last call, as `hostvars` may read any of them.
    pub fn load(&mut self, world: &mut World) {
        if self.cache.is_none() {
            return;
        }
        for host in world.inventory.all_hosts().into_iter().chain([HostId::LOCAL]) {
            if self.current.insert(host) {
                world.seed_facts(host, |name| self.read(name));
            }
        }
    }

    /// Gives the strategy the facts of the hosts that an input is about to add.
    pub fn prepare_for(&self, input: &Input, strategy: &mut Strategy) {
        if self.cache.is_none() {
            return;
        }
        let added = |effect: &Effect| match effect {
            Effect::AddHost(new) => Some(Text::from(new.name.as_str())),
            _ => None,
        };
        let newcomers: Vec<Text> = match input {
            Input::Finished(_, outcome) => outcome.effects.iter().filter_map(added).collect(),
            Input::InventoryRead(Ok(inventory)) => (inventory.all_hosts().into_iter())
                .filter(|host| !self.current.contains(host))
                .map(|host| inventory.name(host).clone())
                .collect(),
            _ => return,
        };
        for name in newcomers {
            self.read(&name).into_iter().for_each(|it| strategy.expect_facts(name.clone(), it));
        }
    }

    pub fn store(&mut self, world: &World, host: HostId, journal: Option<&Journal>) {
        let Some(cache) = &self.cache else { return };
        let name = world.inventory.name(host);
        match journal {
            // What it recalls may be older than the cache.
            Some(journal) if journal.is_preview() => return,
            Some(journal)
                if self.written.insert(host) && !self.as_first_read.contains_key(name.as_str()) =>
            {
                journal.keep_cached_facts(name, &cache.load(name).unwrap_or_default())
            }
            _ => {}
        }
        self.current.insert(host);
        match world.host(host).map(|state| state.facts()).filter(|facts| !facts.is_empty()) {
            Some(facts) => cache.store(name, facts),
            None => cache.clear(name),
        }
    }
}
