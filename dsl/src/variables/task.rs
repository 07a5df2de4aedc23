//! The variables that a task can read although nobody has set them.

use super::precedence::Layers;
use crate::model::Keyword;
use crate::template::Variables;
use crate::value::{Text, Value};

/// The spellings of each, and the keyword that it falls back on.
const FAMILIES: &[(&[&str], Option<Keyword>)] = &[
    (&["ansible_host", "ansible_ssh_host"], None),
    (&["ansible_connection"], Some(Keyword::Connection)),
    (&["ansible_user", "ansible_ssh_user"], Some(Keyword::RemoteUser)),
    (&["ansible_port", "ansible_ssh_port"], None),
    (&["ansible_password", "ansible_ssh_pass"], None),
    (&["ansible_private_key_file", "ansible_ssh_private_key_file"], None),
    (&["ansible_timeout", "ansible_ssh_timeout"], None),
    (&["ansible_pipelining", "ansible_ssh_pipelining"], None),
    (&["ansible_shell_executable"], None),
    (&["ansible_module_compression"], None),
];

/// It lists the task's keywords of that name, and hides a variable of the user's.
const ENVIRONMENT: &str = "environment";

/// A task's variables, over those that describe its connection.
pub(super) struct OfTask {
    pub own: Layers,
    pub connection: Connection<Layers>,
}

/// Whose connection a task's variables describe.
#[derive(Clone)]
pub enum Connection<Host> {
    /// Its loop and its delegate are worked out before there is one, and a `meta` task has none.
    Unknown,
    Own,
    Delegate(Host),
}

impl OfTask {
    fn environment(&self) -> Option<Value> {
        let keywords = self.own.place.as_ref()?.scope.keywords.all(Keyword::Environment);
        Some(keywords.flat_map(|written| written.value.spread()).cloned().collect())
    }

    fn implied(&self, name: &str) -> Option<Value> {
        let layers = match &self.connection {
            Connection::Unknown => return None,
            Connection::Own => &self.own,
            Connection::Delegate(layers) => layers,
        };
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

impl Variables for OfTask {
    fn get(&self, name: &str) -> Option<Value> {
        match name {
            ENVIRONMENT => self.environment(),
            _ => self.own.get(name).or_else(|| self.implied(name)),
        }
    }

    fn names(&self) -> Vec<Text> {
        let spellings = FAMILIES.iter().flat_map(|(spellings, _)| spellings.iter().copied());
        let implied =
            spellings.filter(|name| self.own.get(name).is_none() && self.implied(name).is_some());
        self.own.names().into_iter().chain(implied.map(Text::from)).collect()
    }
}
