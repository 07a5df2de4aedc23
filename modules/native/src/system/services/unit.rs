//! What systemd says of a unit.

use std::path::Path;

use wire::arguments::Json;
use wire::module::Object;

use crate::support::probe;

/// The output of `systemctl show`.
#[derive(Default)]
pub struct Properties(pub Object);

impl Properties {
    /// The braces around a command may span lines.
    pub fn parse(printed: &str) -> Self {
        let (mut properties, mut lines) = (Object::new(), printed.lines());
        while let Some(line) = lines.next() {
            let Some((name, value)) = line.split_once('=') else { continue };
            let mut value = value.to_owned();
            while name.starts_with("Exec")
                && value.trim_start().starts_with('{')
                && !value.trim_end().ends_with('}')
                && let Some(more) = lines.next()
            {
                value = format!("{value}\n{more}");
            }
            properties.insert(name.into(), value.trim().into());
        }
        properties.sort_keys();
        Self(properties)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).and_then(Json::as_str)
    }

    /// systemd's memory of this can be stale, so the link that enables the unit must be there too.
    pub fn is_plainly_enabled(&self) -> bool {
        let has_link = |id: &str| {
            let folder = Path::new("/etc/systemd/system");
            let targets = probe::list(folder).into_iter().filter(|name| name.ends_with(".wants"));
            targets.into_iter().any(|target| folder.join(target).join(id).exists())
        };
        self.get("UnitFileState") == Some("enabled") && self.get("Id").is_some_and(has_link)
    }
}
