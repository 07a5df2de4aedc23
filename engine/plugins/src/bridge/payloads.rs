//! A module with its `module_utils`, built once and kept until any of their sources changes.

use std::fs;
use std::io::Write;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use dsl::template::Result;
use engine_core::folders;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;
use wire::python::Payload;

use super::{Access, Bridge, Request};

/// The number is the version of [`Stored`].
const FOLDER: &str = "payloads-2";

/// What `payloads.py` gives, and what a file in the cache holds.
#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(flatten)]
    payload: Payload,
    /// In base64.
    archive: String,
    script: String,
    conventions: Vec<String>,
    interpreters: Vec<String>,
    /// Those whose `module_utils` went into it.
    collections: Vec<String>,
    /// The hash of all the sources that could have gone into it.
    #[serde(default)]
    sources: String,
}

/// A module, ready to travel.
pub struct Packed {
    pub payload: Payload,
    pub archive: Vec<u8>,
    /// What Ansible itself would send.
    pub script: String,
    /// The `_ansible_*` arguments that it takes.
    pub conventions: Vec<String>,
    /// The Pythons that its release looks for on a host, best first.
    pub interpreters: Vec<String>,
}

impl Bridge {
    /// Blocks.
    pub fn payload(&self, name: &str, module: &Path) -> Result<Packed> {
        let Stored { payload, archive, script, conventions, interpreters, .. } =
            self.load_or_build(name, module)?;
        let archive = BASE64_STANDARD.decode(archive).map_err(|error| error.to_string())?;
        Ok(Packed { payload, archive, script, conventions, interpreters })
    }

    fn load_or_build(&self, name: &str, module: &Path) -> Result<Stored> {
        let user = format!("the module '{name}'");
        let core = &self.collections.ansible_for(&user)?.core;
        let identity = Sha256::digest(format!("{core:?} {module:?}"));
        let file = folders::cache(&self.settings).join(FOLDER).join(hex::encode(identity));
        let sources = |stored: &Stored| self.hash_sources(core, module, &stored.collections);
        let cached = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        if let Some(stored) = cached.filter(|stored| sources(stored) == stored.sources) {
            return Ok(stored);
        }
        let short_name = name.rsplit('.').next().unwrap_or(name);
        let request = Request::Payload { name: short_name, path: module.into() };
        let built = self.ask(&user, request, Access::none())?;
        let mut stored: Stored =
            serde_json::from_value(built.to_json()).map_err(|error| error.to_string())?;
        stored.sources = sources(&stored);
        // Without a cache, the next run builds it again.
        let _ = store(&file, &stored);
        Ok(stored)
    }

    fn hash_sources(&self, core: &Path, module: &Path, collections: &[String]) -> String {
        let mut roots = vec![module.into(), core.join("release.py"), core.join("module_utils")];
        roots.extend(self.collections.module_utils_folders());
        for folder in collections.iter().filter_map(|name| self.collections.collection(name)) {
            roots.extend([folder.join("meta/runtime.yml"), folder.join("plugins/module_utils")]);
        }
        // A hit also stands for an Ansible that loads, which any package that goes may change.
        let packages = core.parent().and_then(|folder| folder.metadata().ok()?.modified().ok());
        let mut hash = Sha256::new_with_prefix(format!("{packages:?}"));
        for root in roots {
            let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
            for entry in walk.filter_entry(|entry| entry.file_name() != "__pycache__").flatten() {
                hash.update(entry.path().as_os_str().as_encoded_bytes());
                hash.update(fs::read(entry.path()).unwrap_or_default());
            }
        }
        hex::encode(hash.finalize())
    }
}

fn store(file: &Path, stored: &Stored) -> std::io::Result<()> {
    let folder = file.parent().filter(|folder| folder.is_absolute());
    let folder = folder.ok_or(std::io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    let mut staging = tempfile::NamedTempFile::new_in(folder)?;
    staging.write_all(&serde_json::to_vec(stored)?)?;
    staging.persist(file)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_2_of_the_cache_is_read_and_written_alike() {
        let fixture = r#"{"import_name":"ansible.modules.ping","foundation":"f0","profile":"legacy","archive":"UEs=","script":"pass","conventions":["_ansible_diff"],"interpreters":["python3"],"collections":["a.b"],"sources":"5e"}"#;
        let stored: Stored = serde_json::from_str(fixture).unwrap();
        assert_eq!(serde_json::to_string(&stored).unwrap(), fixture);
    }
}
