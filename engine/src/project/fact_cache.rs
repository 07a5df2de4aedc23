//! The `jsonfile` fact cache, in the files that ansible-core writes.
//!
//! Version 1 (ansible-core 2.19) is `s1_HOST`, whose `__payload__` holds the facts as JSON text.
//! Under `--compat 2.18` the file is `HOST`, and holds the facts themselves.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::loader::Files;
use dsl::settings::{Compat, Setting, Settings};
use dsl::value::{Map, Value};
use pycompat::{codec, json};
use serde_json::{Value as Json, json};

use super::Disk;

const PLUGIN: Setting =
    Setting { env: &["ANSIBLE_CACHE_PLUGIN"], ini: &[("defaults", "fact_caching")] };
const FOLDER: Setting = Setting {
    env: &["ANSIBLE_CACHE_PLUGIN_CONNECTION"],
    ini: &[("defaults", "fact_caching_connection")],
};
const PREFIX: Setting =
    Setting { env: &["ANSIBLE_CACHE_PLUGIN_PREFIX"], ini: &[("defaults", "fact_caching_prefix")] };
const TIMEOUT: Setting = Setting {
    env: &["ANSIBLE_CACHE_PLUGIN_TIMEOUT"],
    ini: &[("defaults", "fact_caching_timeout")],
};

const DEFAULT_TIMEOUT_SECONDS: i64 = 86_400;
const PAYLOAD: &str = "__payload__";
/// Marks a map that stands for a value with tags, such as where it was written.
const TYPE_KEY: &str = "__ansible_type";

/// A cache is only a shortcut, so what goes wrong with one host's file is a warning.
pub(crate) struct FactCache {
    settings: Arc<Settings>,
    folder: PathBuf,
    prefix: String,
    /// Absent if facts never expire.
    lifetime: Option<Duration>,
}

impl FactCache {
    /// Nothing if facts last only for the run.
    pub(super) fn open(settings: &Arc<Settings>) -> Result<Option<Self>> {
        let plugin = settings.text(&PLUGIN).unwrap_or_default();
        match plugin.trim_start_matches("ansible.builtin.").trim_start_matches("ansible.legacy.") {
            "jsonfile" => {}
            "" | "memory" => return Ok(None),
            _ => {
                let message = format!("The cache plugin '{plugin}' is not supported.");
                let help = "facts last only for this run; 'fact_caching = jsonfile' keeps them";
                settings.warnings().push(Diagnostic::new(message).with_help(help));
                return Ok(None);
            }
        }
        let folder = settings.path(&FOLDER).ok_or_else(|| {
            Diagnostic::new("The jsonfile cache needs a folder in 'fact_caching_connection'.")
        })?;
        fs::create_dir_all(&folder).map_err(|error| {
            Diagnostic::new(format!("Cannot create the fact cache {}: {error}", folder.display()))
        })?;
        let seconds = settings.int(&TIMEOUT)?.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        Ok(Some(Self {
            settings: settings.clone(),
            folder,
            prefix: settings.text(&PREFIX).unwrap_or_default(),
            lifetime: (seconds != 0).then(|| Duration::from_secs(seconds.max(0).unsigned_abs())),
        }))
    }

    /// Nothing if the facts are missing or too old. No string in them is a template.
    pub fn load(&self, host: &str) -> Option<Map> {
        let path = self.path(host);
        let age = path.metadata().and_then(|it| it.modified()).ok()?.elapsed().unwrap_or_default();
        if self.lifetime.is_some_and(|lifetime| age > lifetime) {
            return None;
        }
        self.tolerate("read", &path, read(&path))
    }

    /// Replaces all that is cached for the host.
    pub fn store(&self, host: &str, facts: &Map) {
        let mut facts = Json::from(Value::map_to_json(facts));
        remove_type_keys(&mut facts);
        let content = match self.settings.compat() {
            Compat::V2_18 => json::to_string(&facts),
            Compat::V2_19 => json::to_string(&json!({ PAYLOAD: json::to_string(&facts) })),
        };
        let path = self.path(host);
        self.tolerate("write", &path, self.write(&path, &content));
    }

    pub fn clear(&self, host: &str) {
        let path = self.path(host);
        if path.exists() {
            self.tolerate("remove", &path, fs::remove_file(&path));
        }
    }

    fn path(&self, host: &str) -> PathBuf {
        let version = if self.settings.compat() == Compat::V2_18 { "" } else { "s1_" };
        let name = format!("{}{version}{}", self.prefix, host.replace('/', "%2F"));
        self.folder.join(codec::to_path(&name))
    }

    fn write(&self, path: &Path, content: &str) -> io::Result<()> {
        let readable = Permissions::from_mode(0o644);
        let mut file = tempfile::Builder::new().permissions(readable).tempfile_in(&self.folder)?;
        file.write_all(content.as_bytes())?;
        file.persist(path)?;
        Ok(())
    }

    fn tolerate<T>(&self, verb: &str, path: &Path, result: io::Result<T>) -> Option<T> {
        let warn = |error: &io::Error| {
            let message = format!("Cannot {verb} the cached facts in {}: {error}", path.display());
            self.settings.warnings().push(Diagnostic::new(message));
        };
        result.inspect_err(warn).ok()
    }
}

fn read(path: &Path) -> io::Result<Map> {
    let mut json = json::parse_bytes(&Disk.read(path)?).map_err(io::Error::other)?;
    if let Some(payload) = json.get(PAYLOAD).and_then(Json::as_str) {
        json = json::parse(payload).map_err(io::Error::other)?;
    }
    match untagged(json) {
        Json::Object(facts) => Ok(Value::map_from_json(facts)),
        _ => Err(io::Error::other("they are not a JSON object")),
    }
}

fn untagged(json: Json) -> Json {
    match json {
        Json::Array(items) => items.into_iter().map(untagged).collect(),
        Json::Object(mut map) if map.contains_key(TYPE_KEY) => {
            map.remove("value").or_else(|| map.remove("iso8601")).map(untagged).unwrap_or_default()
        }
        Json::Object(map) => map.into_iter().map(|(key, item)| (key, untagged(item))).collect(),
        scalar => scalar,
    }
}

/// With such a key, a host could make ansible-core take its facts for templates.
fn remove_type_keys(json: &mut Json) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(remove_type_keys),
        Json::Object(map) => {
            map.retain(|key, _| key != TYPE_KEY && key != PAYLOAD);
            map.values_mut().for_each(remove_type_keys);
        }
        _ => {}
    }
}
