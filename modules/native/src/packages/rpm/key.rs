//! `rpm_key`: a key that rpm trusts.

use std::fs;

use pycompat::codec;
use wire::arguments;
use wire::module::{OrFail, Outcome, Property, Result, Stop};

use super::openpgp::{Fingerprints, fingerprints};
use super::{query, rpm};
use crate::context::Context;
use crate::module::Run;
use crate::support::folders;
use crate::support::presence::Presence;

arguments! {
    pub struct RpmKey {
        key: String,
        state: Presence = "present",
        fingerprint: Option<Vec<String>>,
        validate_certs: bool = true,
    }
}

impl Run for RpmKey {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let trusted = trusted(context)?;
        let packages_of = |id: &str| -> Vec<_> {
            trusted.iter().filter(|it| it.1.ends_with(id)).map(|it| it.0.as_str()).collect()
        };
        let id = self.key.trim().to_uppercase();
        let id = id.trim_start_matches("0X");
        if matches!(id.len(), 8 | 16 | 40) && id.bytes().all(|it| it.is_ascii_hexdigit()) {
            return match self.state {
                Presence::Absent => erase(context, &packages_of(id)),
                Presence::Present if !packages_of(id).is_empty() => Ok(Outcome::new(false)),
                Presence::Present => {
                    Err(Stop::failed("When importing a key, a valid file must be given"))
                }
            };
        }
        let armoured = self.read(context)?;
        let keys = fingerprints(&codec::from_bytes(&armoured))
            .ok_or_else(|| Stop::declined("only an armoured key of version 4 is implemented"))?;
        let known = keys.iter().filter(|key| !packages_of(&key.primary).is_empty()).count();
        match (self.state, &keys[..], known) {
            (Presence::Present, ..) if known == keys.len() => Ok(Outcome::new(false)),
            (Presence::Present, [key], _) => {
                self.verify(key)?;
                import(context, armoured)
            }
            (Presence::Present, _, 0) if self.fingerprint.is_none() => import(context, armoured),
            (Presence::Absent, [key], _) => erase(context, &packages_of(&key.primary)),
            _ => Err(Stop::declined("this use of several keys in one file is not implemented")),
        }
    }
}

impl RpmKey {
    fn read(&self, context: &Context) -> Result<Vec<u8>> {
        if self.key.contains("://") {
            context.require_turn()?;
            return http::download_bytes(context, &self.key, self.validate_certs);
        }
        let invalid = |_| Stop::failed(format!("Not a valid key {}", self.key));
        fs::read(codec::to_path(&self.key)).map_err(invalid)
    }

    fn verify(&self, key: &Fingerprints) -> Result<()> {
        let given = self.fingerprint.iter().flatten().map(|it| it.replace(' ', "").to_uppercase());
        let mut given = given.filter(|fingerprint| !fingerprint.is_empty());
        match given.find(|it| *it != key.primary && !key.subkeys.contains(it)) {
            Some(other) => Err(Stop::failed(format!(
                "The specified fingerprint, '{other}', does not match the key's, '{}'",
                key.primary
            ))),
            None => Ok(()),
        }
    }
}

/// The name of the package under which rpm keeps each key, and the key's fingerprint.
fn trusted(context: &Context) -> Result<Vec<(String, String)>> {
    let listed =
        query(context, "\\f%{NAME}-%{VERSION}-%{RELEASE}\\n%{DESCRIPTION}", &["gpg-pubkey"])?;
    let mut trusted = Vec::new();
    for (package, armoured) in listed.split('\x0c').skip(1).filter_map(|it| it.split_once('\n')) {
        let unknown = || Stop::declined(format!("{package} is no key of version 4"));
        // An old rpm keeps a whole file of keys under the id of just one.
        let is_named = |key: &Fingerprints| package.contains(&key.primary[32..].to_lowercase());
        let keys = fingerprints(armoured).ok_or_else(unknown)?.into_iter().filter(is_named);
        trusted.extend(keys.map(|key| (package.into(), key.primary)));
    }
    Ok(trusted)
}

/// rpm gets the very bytes whose fingerprint was compared.
fn import(context: &Context, armoured: Vec<u8>) -> Result<Outcome> {
    if !context.check_mode() {
        let folder = folders::private_folder(context).or_fail(|| "Could not make a folder")?;
        let file = folder.path().join("key");
        fs::write(&file, armoured).or_fail(|| "Could not store the key")?;
        rpm(context)?.arg("--import").arg(file).run_checked()?;
    }
    Ok(Outcome::new(true))
}

fn erase(context: &Context, packages: &[&str]) -> Result<Outcome> {
    if !packages.is_empty() && !context.check_mode() {
        rpm(context)?.args(["--erase", "--allmatches"]).args(packages).run_checked()?;
    }
    Ok(Outcome::new(!packages.is_empty()))
}
