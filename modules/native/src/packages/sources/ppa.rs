//! Launchpad's personal package archives.

use std::path::Path;

use http::download_bytes;
use wire::arguments::Json;
use wire::module::{Result, Stop};

use crate::context::Context;
use crate::support::attributes::Attributes;
use crate::support::configuration;

pub struct Ppa<'a> {
    owner: &'a str,
    name: &'a str,
    codename: String,
}

impl<'a> Ppa<'a> {
    /// Takes what follows `ppa:`.
    pub fn new(path: &'a str, codename: String) -> Self {
        let (owner, name) = path.split_once('/').unwrap_or((path, "ppa"));
        Self { owner, name, codename }
    }

    pub fn source(&self) -> String {
        let Self { owner, name, codename } = self;
        format!("deb https://ppa.launchpadcontent.net/{owner}/{name}/ubuntu {codename} main")
    }

    pub fn file_name(&self) -> String {
        super::list::name_for(&format!("ppa_{}_{}_{}", self.owner, self.name, self.codename))
    }

    pub fn trust(&self, context: &Context, validate_certs: bool) -> Result<()> {
        let fetch = |url: String| download_bytes(context, &url, validate_certs);
        let Self { owner, name, .. } = self;
        let about = fetch(format!("https://api.launchpad.net/1.0/~{owner}/+archive/{name}"))?;
        let about: Json = serde_json::from_slice(&about).unwrap_or_default();
        let fingerprint = about["signing_key_fingerprint"].as_str().ok_or_else(|| {
            Stop::failed(format!("Launchpad names no signing key for ppa:{owner}/{name}"))
        })?;
        let lookup = "https://keyserver.ubuntu.com/pks/lookup?op=get&options=mr&search=0x";
        let key = fetch(format!("{lookup}{fingerprint}"))?;
        let path = format!("/etc/apt/trusted.gpg.d/{}.asc", self.file_name());
        let mode = Attributes::with_mode(0o644);
        configuration::write_with(context, Path::new(&path), &String::from_utf8_lossy(&key), mode)
    }
}
