//! Keeps the facts of a run and those of the fact cache in step.

use std::collections::HashSet;
use std::sync::Arc;

use dsl::inventory::HostId;
use dsl::variables::World;

use super::Run;
use crate::project::FactCache;

impl Run {
    /// For a command that runs no play.
    pub(crate) fn load_cached_facts(&mut self) {
        CachedFacts::new(self.project.fact_cache.clone()).load(&mut self.world);
    }
}

pub(super) struct CachedFacts {
    cache: Option<Arc<FactCache>>,
    /// The hosts whose facts in the run are no older than those in the cache.
    current: HashSet<HostId>,
}

impl CachedFacts {
    pub fn new(cache: Option<Arc<FactCache>>) -> Self {
        Self { cache, current: HashSet::new() }
    }

    /// For every host that is new since the last call, as `hostvars` may read any of them.
    pub fn load(&mut self, world: &mut World) {
        let Some(cache) = &self.cache else { return };
        let hosts = world.inventory.all_hosts().into_iter().chain([HostId::LOCAL]);
        for host in hosts.filter(|host| self.current.insert(*host)) {
            if let Some(facts) = cache.load(world.inventory.name(host)) {
                let maps = world.constants.map_merge;
                world.host_mut(host).add_facts(&facts, maps);
            }
        }
    }

    pub fn store(&mut self, world: &World, host: HostId) {
        let Some(cache) = &self.cache else { return };
        let name = world.inventory.name(host);
        self.current.insert(host);
        match world.host(host).map(|state| state.facts()).filter(|facts| !facts.is_empty()) {
            Some(facts) => cache.store(name, facts),
            None => cache.clear(name),
        }
    }
}
