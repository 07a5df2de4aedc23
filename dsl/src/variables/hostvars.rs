//! `hostvars`: a view of every host's variables, which copies none of them.

use std::fmt;
use std::sync::Arc;

use super::precedence::Layers;
use super::{Subject, World};
use crate::template::{Recorder, Renderer, Whose};
use crate::value::{Text, Value, View};

pub struct HostVars(Arc<World>);

impl HostVars {
    pub(super) fn of(world: &Arc<World>) -> Self {
        Self(match &world.hosts_before_loop {
            Some(hosts) => Arc::new(World { hosts: hosts.clone(), ..World::clone(world) }),
            None => world.clone(),
        })
    }

    /// A host's variables as they are outside any play.
    pub fn of_host(&self, name: &str) -> Option<Renderer> {
        let subject = Subject::Host(self.0.inventory.find(name)?);
        Some(Layers { world: self.0.clone(), subject, place: None }.into_renderer())
    }
}

impl View for HostVars {
    fn get(&self, name: &str) -> Option<Value> {
        // Whether there is such a host has been read in any case.
        let whose = Whose::Host(name.into());
        Recorder::note_variable(&whose, "inventory_hostname");
        Some(self.of_host(name)?.of(whose).into_view())
    }

    fn explain_lack(&self, key: &Value) -> Option<String> {
        Some(format!("hostvars[{}]", key.repr()))
    }

    fn keys(&self) -> Vec<Text> {
        Recorder::note_variable(&Whose::Own, "groups");
        let inventory = &self.0.inventory;
        inventory.all_hosts().into_iter().map(|host| inventory.name(host).clone()).collect()
    }
}

impl fmt::Debug for HostVars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("hostvars")
    }
}
