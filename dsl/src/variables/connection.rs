//! The connection variables that a task can read although nobody has set them.

use super::precedence::Layers;
use crate::model::Keyword;
use crate::template::Variables;
use crate::value::{Text, Value};

/// The spellings of each, and the keyword that it falls back on.
const FAMILIES: &[(&[&str], Option<Keyword>)] = &[
    (&["ansible_host", "ansible_ssh_host"], None),
    (&["ansible_connection"], Some(Keyword::Connection)),
    (&["ansible_user", "ansible_ssh_user"], Some(Keyword::RemoteUser)),
    (&["ansible_port", "ansible_ssh_port"], Some(Keyword::Port)),
    (&["ansible_password", "ansible_ssh_pass"], None),
    (&["ansible_private_key_file", "ansible_ssh_private_key_file"], None),
    (&["ansible_timeout", "ansible_ssh_timeout"], None),
];

/// A task's variables, over those that describe its connection.
pub(super) struct WithConnection {
    pub own: Layers,
    /// The connection of a delegated task is the delegate's.
    pub delegate: Option<Layers>,
}

impl WithConnection {
    fn implied(&self, name: &str) -> Option<Value> {
        let layers = self.delegate.as_ref().unwrap_or(&self.own);
        let (spellings, keyword) =
            FAMILIES.iter().find(|(spellings, _)| spellings.contains(&name))?;
        // The keyword is rendered without these variables, since it may well name one of them.
        let written = || {
            let keywords = &layers.place.as_ref()?.scope.keywords;
            keywords
                .value((*keyword)?, &layers.clone().into_renderer())
                .ok()?
                .filter(|value| !value.is_null())
        };
        let default = || match spellings[0] {
            "ansible_host" => layers.get("inventory_hostname"),
            first => layers.world.constants.connection_defaults.get(first).cloned(),
        };
        spellings.iter().find_map(|spelling| layers.get(spelling)).or_else(written).or_else(default)
    }
}

impl Variables for WithConnection {
    fn get(&self, name: &str) -> Option<Value> {
        self.own.get(name).or_else(|| self.implied(name))
    }

    fn names(&self) -> Vec<Text> {
        let spellings = FAMILIES.iter().flat_map(|(spellings, _)| spellings.iter().copied());
        let implied =
            spellings.filter(|name| self.own.get(name).is_none() && self.implied(name).is_some());
        self.own.names().into_iter().chain(implied.map(Text::from)).collect()
    }
}
