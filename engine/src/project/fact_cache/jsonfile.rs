//! The `jsonfile` fact cache, in the files that ansible-core writes.
//!
//! Version 1 (ansible-core 2.19) is `s1_HOST`, whose `__payload__` holds the facts as JSON text.
//! Before 2.19, and without `persist_metadata`, the file is `HOST`, and holds the facts themselves.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use dsl::diagnostic::Diagnostic;
use dsl::loader::Files;
use dsl::settings::{Settings, ansible, jsonfile};
use dsl::value::{Map, Value};
use plugins::bridge::FactStore;
use pycompat::{codec, json};
use serde_json::{Value as Json, json};

use crate::project::Disk;

const PAYLOAD: &str = "__payload__";
/// Marks a map that stands for a value with tags, such as where it was written.
const TYPE_KEY: &str = "__ansible_type";

pub(super) struct JsonFiles {
    is_versioned: bool,
    folder: PathBuf,
    prefix: String,
    /// Absent if facts never expire.
    lifetime: Option<Duration>,
}

impl JsonFiles {
    pub fn open(settings: &Settings) -> dsl::diagnostic::Result<Self> {
        let folder = settings.path(&ansible::CACHE_PLUGIN_CONNECTION).ok_or_else(|| {
            Diagnostic::new("The jsonfile cache needs a folder in 'fact_caching_connection'.")
        })?;
        fs::create_dir_all(&folder).map_err(|error| {
            Diagnostic::new(format!("Cannot create the fact cache {}: {error}", folder.display()))
        })?;
        let seconds = settings.int(&ansible::CACHE_PLUGIN_TIMEOUT)?;
        Ok(Self {
            is_versioned: settings.release().versioned_fact_cache
                && settings.is_on(&jsonfile::PERSIST_METADATA),
            folder,
            prefix: settings.text(&ansible::CACHE_PLUGIN_PREFIX).unwrap_or_default(),
            lifetime: (seconds != 0).then(|| Duration::from_secs(seconds.max(0).unsigned_abs())),
        })
    }

    fn path(&self, host: &str) -> PathBuf {
        let version = if self.is_versioned { "s1_" } else { "" };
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
}

impl FactStore for JsonFiles {
    fn load(&self, host: &str) -> Result<Option<Map>, String> {
        let path = self.path(host);
        let Ok(written) = path.metadata().and_then(|it| it.modified()) else { return Ok(None) };
        if self.lifetime.is_some_and(|lifetime| written.elapsed().unwrap_or_default() > lifetime) {
            return Ok(None);
        }
        placed(&path, read(&path)).map(Some)
    }

    fn store(&self, host: &str, facts: &Map) -> Result<(), String> {
        let mut facts = Json::from(Value::map_to_json(facts));
        remove_type_keys(&mut facts);
        let content = match self.is_versioned {
            false => json::dumps(&facts),
            true => json::to_string(&json!({ PAYLOAD: json::to_string(&facts) })),
        };
        let path = self.path(host);
        placed(&path, self.write(&path, &content))
    }

    fn clear(&self, host: &str) -> Result<(), String> {
        let path = self.path(host);
        if path.exists() { placed(&path, fs::remove_file(&path)) } else { Ok(()) }
    }
}

fn placed<T>(path: &Path, result: io::Result<T>) -> Result<T, String> {
    result.map_err(|error| format!("{}: {error}", path.display()))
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
