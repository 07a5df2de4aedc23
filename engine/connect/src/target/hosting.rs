//! Which targets the agent cannot serve, so that the plugins of the user's Ansible must.

use std::fmt;

use dsl::template::Renderer;

use crate::Secret;
use crate::options::{Given, Result};

/// Why a target is hosted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hosting {
    Plugin(PluginKind, String),
    /// The agent cannot run there, for this reason.
    NoAgent(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PluginKind {
    Connection,
    Become,
    Shell,
}

impl fmt::Display for Hosting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, name) = match self {
            Self::NoAgent(why) => return f.write_str(why),
            Self::Plugin(PluginKind::Connection, name) => ("connection", name),
            Self::Plugin(PluginKind::Become, name) => ("become", name),
            Self::Plugin(PluginKind::Shell, name) => ("shell", name),
        };
        write!(f, "The {kind} plugin '{name}' cannot start the agent.")
    }
}

/// What the user's Ansible knows of the plugins on the way to a host.
pub trait Plugins: Send + Sync {
    /// Whether the user has a plugin of this name, which then takes the place of ours.
    fn has_own(&self, kind: PluginKind, name: &str) -> bool;

    /// `None` if the become plugin does more than build a command.
    fn become_command(
        &self,
        name: &str,
        variables: &Renderer,
        given: Given,
    ) -> Result<Option<BecomeCommand>>;
}

/// What a become plugin makes of any command.
pub struct BecomeCommand {
    pub user: Option<String>,
    pub password: Option<Secret>,
    pub wrapping: Wrapping,
}

/// The shell text around a command, and what each single quote inside the command turns into.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wrapping {
    pub before: String,
    pub quote: String,
    pub after: String,
}

impl Wrapping {
    pub(super) fn around(&self, command: &str) -> String {
        format!("{}{}{}", self.before, command.replace('\'', &self.quote), self.after)
    }
}
