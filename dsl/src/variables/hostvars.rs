//! `hostvars`: a view of every host's variables, which copies none of them.

use std::fmt;
use std::sync::Arc;

use super::precedence::Layers;
use super::{Subject, World};
use crate::value::{Text, Value, View};

pub(super) struct HostVars(pub Arc<World>);

impl View for HostVars {
    /// A host's variables as they are outside any play.
    fn get(&self, name: &str) -> Option<Value> {
        let subject = Subject::Host(self.0.inventory.find(name)?);
        Some(Layers { world: self.0.clone(), subject, place: None }.into_renderer().into_view())
    }

    fn explain_lack(&self, key: &Value) -> Option<String> {
        Some(format!("hostvars[{}]", key.repr()))
    }

    fn keys(&self) -> Vec<Text> {
        let inventory = &self.0.inventory;
        inventory.all_hosts().into_iter().map(|host| inventory.name(host).clone()).collect()
    }
}

impl fmt::Debug for HostVars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("hostvars")
    }
}
