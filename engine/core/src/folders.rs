//! The user's own folders on the controller.

use std::path::PathBuf;

use dsl::settings::Settings;

pub fn cache(settings: &Settings) -> PathBuf {
    ours(settings, "XDG_CACHE_HOME", "~/.cache")
}

pub fn config(settings: &Settings) -> PathBuf {
    ours(settings, "XDG_CONFIG_HOME", "~/.config")
}

pub fn state(settings: &Settings) -> PathBuf {
    ours(settings, "XDG_STATE_HOME", "~/.local/state")
}

/// The path is relative only if the user has no home.
fn ours(settings: &Settings, variable: &str, usual: &str) -> PathBuf {
    let named = settings.environment().variable(variable).map(pycompat::codec::to_path);
    let base = named.filter(|path| path.is_absolute());
    base.unwrap_or_else(|| settings.expand_path(usual)).join("understudy")
}
