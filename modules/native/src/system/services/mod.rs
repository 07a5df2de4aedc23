//! Services, under systemd or init scripts.

pub mod facts;
mod script;
pub mod service;
pub mod systemd;
pub mod sysvinit;
mod unit;

use wire::choices;
use wire::module::Stop;

choices! {
    pub enum State {
        Reloaded = "reloaded",
        Restarted = "restarted",
        Started = "started",
        Stopped = "stopped",
    }
}

impl State {
    /// What to tell the service manager, if anything.
    fn verb(self, is_running: bool) -> Option<&'static str> {
        match (self, is_running) {
            (Self::Started, true) | (Self::Stopped, false) => None,
            (Self::Stopped, true) => Some("stop"),
            (Self::Restarted, true) => Some("restart"),
            (Self::Reloaded, true) => Some("reload"),
            (_, false) => Some("start"),
        }
    }

    /// The state that the service is left in.
    fn settled(self) -> Self {
        if self == Self::Stopped { Self::Stopped } else { Self::Started }
    }
}

fn not_found(name: &str) -> Stop {
    Stop::failed(format!("Could not find the requested service {name}: host"))
}
