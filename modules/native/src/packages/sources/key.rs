//! `apt_key`: a key in apt's old, shared keyring or in a keyring of its own.

use std::fs;
use std::path::PathBuf;

use http::download_bytes;
use machine::paths;
use pycompat::codec;
use wire::arguments;
use wire::arguments::{Rule, without_url_passwords};
use wire::module::{OrFail, Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;
use crate::packages::apt::tool;
use crate::process::{Command, Output};
use crate::support::presence::Presence;
use crate::support::tools::Options;

arguments! {
    pub struct AptKey {
        id: Option<String>,
        state: Presence = "present",
        data: Option<String>,
        file: Option<PathBuf>,
        url: Option<String>,
        keyserver: Option<String>,
        keyring: Option<PathBuf>,
        validate_certs: bool = true,
    }
    rules: [Rule::Exclusive(&["data", "file", "keyserver", "url"])]
}

impl Run for AptKey {
    const PROPERTIES: &[Property] = &[Property::CheckMode];

    fn run(self, context: &Context) -> Result<Outcome> {
        let mut key = None;
        let given = match (self.id.as_ref().filter(|id| !id.is_empty()), &self.keyserver) {
            (Some(id), _) => id.clone(),
            (None, Some(_)) => {
                return Err(Stop::failed("Missing key_id, required with keyserver."));
            }
            (None, None) => id_of(context, key.insert(self.key(context)?))?,
        };
        let id = given.to_uppercase().trim_start_matches("0X").to_owned();
        if !id.bytes().all(|it| it.is_ascii_hexdigit()) || id.len() != 8 && id.len() < 16 {
            return Err(Stop::failed("Invalid key_id").with("id", given));
        }
        let long = ending(&id, 16);
        let before = self.listed(context, long.len())?;
        let is_done =
            |ids: &[String]| ids.iter().any(|it| it == long) == (self.state == Presence::Present);
        let outcome = Outcome::new(!is_done(&before))
            .with("id", &given)
            .with("key_id", &id)
            .with("short_id", ending(&id, 8))
            .with("fp", long)
            .with("before", &before);
        if !outcome.changed || context.check_mode() {
            return Ok(outcome);
        }
        self.change(context, &id, key)?;
        let after = self.listed(context, long.len())?;
        if !is_done(&after) {
            let message = format!(
                "apt-key did not return an error, but the key is still not {} (check that the id \
                 is correct and *not* a subkey)",
                self.state
            );
            return Err(outcome.with("after", after).into_failure(message));
        }
        Ok(outcome.with("after", after))
    }
}

impl AptKey {
    fn apt_key<'a>(&self, context: &'a Context) -> Result<Command<'a>> {
        let mut options = Options::default();
        options.value("--keyring", self.keyring.as_deref().map(paths::text));
        Ok(tool(context, "apt-key")?.args(options.0))
    }

    fn key(&self, context: &Context) -> Result<Vec<u8>> {
        match (&self.data, &self.file, &self.url) {
            (Some(data), ..) => Ok(codec::to_bytes(data).into()),
            (_, Some(file), _) => {
                fs::read(file).or_fail(|| format!("Could not read {}", file.display()))
            }
            (_, _, Some(url)) => download_bytes(context, url, self.validate_certs),
            _ => Err(Stop::failed("No key to add: give one of data, file, url and keyserver")),
        }
    }

    /// The ids of the keys that have not expired, cut to their last digits.
    fn listed(&self, context: &Context, digits: usize) -> Result<Vec<String>> {
        if self.keyring.as_ref().is_some_and(|keyring| !keyring.exists()) {
            return Ok(Vec::new());
        }
        let listing = self.apt_key(context)?.args(["adv", "--list-public-keys", "--with-colons"]);
        let output = succeeded(listing.run()?, "Unable to list public keys")?;
        let wanted =
            |(validity, _): &(&str, &str)| *validity != "e" || self.state == Presence::Absent;
        Ok(ids(&output.stdout).filter(wanted).map(|(_, id)| ending(id, digits).into()).collect())
    }

    fn change(&self, context: &Context, id: &str, key: Option<Vec<u8>>) -> Result<Output> {
        let apt_key = self.apt_key(context)?;
        match (self.state, &self.keyserver) {
            (Presence::Absent, _) => succeeded(
                apt_key.args(["del", id]).run()?,
                &format!("Unable to remove a key with id {id}"),
            ),
            (_, Some(server)) => {
                let words = ["adv", "--no-tty", "--keyserver", server, "--recv", id];
                let server = without_url_passwords(server);
                succeeded(
                    apt_key.args(words).downloading().run()?,
                    &format!("Error fetching key {id} from keyserver: {server}"),
                )
            }
            (_, None) => {
                let key = key.map_or_else(|| self.key(context), Ok)?;
                succeeded(apt_key.args(["add", "-"]).stdin(key).run()?, "Unable to add a key")
            }
        }
    }
}

fn id_of(context: &Context, key: &[u8]) -> Result<String> {
    let output = tool(context, "gpg")?.arg("--with-colons").stdin(key).run()?;
    let id = ids(&output.stdout).next().map(|(_, id)| id.into());
    id.ok_or_else(|| output.failure("Unable to extract key from the given data"))
}

/// The validity and the id of each key and subkey in gpg's listing.
fn ids(listing: &str) -> impl Iterator<Item = (&str, &str)> {
    listing.lines().filter_map(|line| {
        let mut fields = line.strip_prefix("pub:").or(line.strip_prefix("sub:"))?.split(':');
        Some((fields.next()?, fields.nth(2)?))
    })
}

fn ending(id: &str, digits: usize) -> &str {
    id.get(id.len().saturating_sub(digits)..).unwrap_or(id)
}

fn succeeded(output: Output, otherwise: &str) -> Result<Output> {
    if output.success() { Ok(output) } else { Err(output.failure(otherwise)) }
}
