//! `retry_files_enabled`: a file of the hosts that a playbook has lost, for `--limit @FILE`.

use std::fs;
use std::path::Path;

use dsl::settings::ansible;
use engine_core::events::Events;
use itertools::Itertools;
use strategy::RunState;

pub(super) fn write(playbook: &Path, state: &RunState, events: &Events) {
    let settings = state.world.constants.loader.settings();
    let lost = state.failed.union(&state.unreachable).map(|host| state.name(*host));
    let lines: String = lost.sorted().flat_map(|name| [name.as_str(), "\n"]).collect();
    if lines.is_empty() || !settings.is_on(&ansible::RETRY_FILES_ENABLED) {
        return;
    }
    let beside = settings.environment().absolute(playbook).with_extension("retry");
    let path = match settings.path(&ansible::RETRY_FILES_SAVE_PATH) {
        Some(folder) => folder.join(beside.file_name().unwrap_or_default()),
        None => beside,
    };
    let written = fs::create_dir_all(machine::paths::parent(&path));
    match written.and_then(|()| fs::write(&path, pycompat::codec::to_bytes(&lines))) {
        Ok(()) => events.note(0, format!("\tto retry, use: --limit @{}", path.display())),
        Err(error) => {
            events.warn(format!("Could not create retry file '{}': {error}", path.display()))
        }
    }
}
