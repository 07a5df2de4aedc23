//! A unit as systemd would know it by now: the real one, with the stage's files and its record.

use std::io;
use std::path::Path;
use std::process::Command;

use native::stage::record;
use native::stage::window::{self, Question};
use pycompat::codec;

/// What `systemctl show` prints, in its order.
pub struct Unit(pub Vec<(String, String)>);

/// The real program, which then works on the stage's files and asks no daemon.
pub fn offline() -> Command {
    let mut command = Command::new(super::real("systemctl"));
    command.env("SYSTEMD_OFFLINE", "1");
    command
}

/// The name under which the record has a unit.
pub fn short_name(unit: &str) -> &str {
    unit.strip_suffix(".service").unwrap_or(unit)
}

impl Unit {
    /// Without a name, the manager's own properties.
    pub fn of_real_host(name: Option<&str>) -> io::Result<Self> {
        let shown: String = window::ask(&Question::Unit(name.map(String::from)))?;
        let pairs = shown.lines().filter_map(|line| line.split_once('='));
        Ok(Self(pairs.map(|(name, value)| (name.into(), value.into())).collect()))
    }

    pub fn look(name: &str) -> io::Result<Self> {
        let mut unit = Self::of_real_host(Some(name))?;
        if unit.get("Id").is_empty() {
            return Ok(unit);
        }
        let state =
            codec::from_vec(offline().args(["is-enabled", "--", unit.get("Id")]).output()?.stdout);
        let was_removed = |path: &str| !path.is_empty() && !Path::new(path).exists();
        match state.trim() {
            "" | "not-found" if was_removed(unit.get("FragmentPath")) => {
                unit.set("LoadState", "not-found")
            }
            "" | "not-found" => {}
            state => unit.take_file(state),
        }
        if let Some(is_running) = record::is_running(short_name(unit.get("Id"))) {
            unit.set("ActiveState", if is_running { "active" } else { "inactive" });
            unit.set("SubState", if is_running { "running" } else { "dead" });
        }
        Ok(unit)
    }

    fn take_file(&mut self, state: &str) {
        self.set("UnitFileState", state);
        if state.starts_with("masked") {
            self.set("LoadState", "masked");
        } else if matches!(self.get("LoadState"), "not-found" | "masked") {
            self.0.retain(|(name, _)| name != "LoadError");
            self.set("LoadState", "loaded");
            ["CanStart", "CanStop", "CanReload"].into_iter().for_each(|it| self.set(it, "yes"));
        }
    }

    pub fn get(&self, wanted: &str) -> &str {
        self.0.iter().find(|(name, _)| name == wanted).map_or("", |(_, value)| value)
    }

    fn set(&mut self, wanted: &str, value: &str) {
        match self.0.iter_mut().find(|(name, _)| name == wanted) {
            Some((_, old)) => *old = value.into(),
            None => self.0.push((wanted.into(), value.into())),
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.get("ActiveState"), "active" | "activating" | "reloading")
    }
}
